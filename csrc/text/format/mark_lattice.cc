#include "text/format/mark_lattice.h"

#include <algorithm>
#include <cmath>

// The scores are those of LmView::score, found with fewer look-ups because each is a cache miss:
// paths carry their back-offs, and an n-gram is sought only if the model has its suffix.
namespace verbeam::formatting {

MarkLattice::MarkLattice(const LmView& lm, const MarkBigrams* bigrams, float beam, size_t words)
    : lm_(lm), bigrams_(bigrams), beam_(beam), best_(-INFINITY) {
  steps_.reserve(6 * words + 1);
  steps_.push_back({lm.begin_word, 0, kNoMark});
  paths_.push_back({lm.begin_context(), 0, 0, 0});
  backoffs_.push_back(lm.unigrams[lm.begin_word].backoff);
}

void MarkLattice::offer(WordId token, size_t mark, float bonus) {
  const size_t room = backoffs_used_ + paths_.size() * lm_.order;
  if (next_backoffs_.size() < room) next_backoffs_.resize(room);
  const Weights unigram = lm_.unigrams[token];
  for (const Path& path : paths_) {
    const Step& last = steps_[path.step];
    const Weights* bigram = nullptr;
    if (lm_.order > 1 && (mark == kNoMark) != (last.mark == kNoMark)) {
      bigram = mark == kNoMark ? &bigrams_[token].mark_before[last.mark]
                               : &bigrams_[last.token].mark_after[mark];
    }
    const bool absent = bigram && bigram->probability == MarkBigrams::kAbsent;
    // A mark that its bigram puts outside the beam is seldom saved by a longer n-gram.
    if (mark != kNoMark && bigram) {
      const float guess =
          absent ? unigram.probability + backoffs_[path.backoffs] : bigram->probability;
      if (path.score + bonus + guess < best_ - beam_) continue;
    }
    Trial& trial = trials_.emplace_back(Trial{path,
                                              {token, lm_.order > 1},
                                              token,
                                              token,
                                              path.step,
                                              0,
                                              backoffs_used_,
                                              unigram.probability,
                                              static_cast<uint8_t>(mark)});
    trial.from.score += bonus;
    next_backoffs_[backoffs_used_] = unigram.backoff;
    backoffs_used_ += lm_.order;
    if (absent) continue;
    if (bigram) {
      trial.key = extend_key(token, last.token);
      trial.earlier = last.parent;
      match(trial, *bigram);
    }
    if (trial.matched < path.context.length) {
      seeking_.push_back(static_cast<uint32_t>(trials_.size() - 1));
    }
  }
}

void MarkLattice::offer_nothing() {
  for (Path path : paths_) {
    const auto own = backoffs_.begin() + path.backoffs;
    next_backoffs_.resize(std::max<size_t>(next_backoffs_.size(), backoffs_used_ + lm_.order));
    std::copy_n(own, path.context.length, next_backoffs_.begin() + backoffs_used_);
    path.backoffs = backoffs_used_;
    backoffs_used_ += lm_.order;
    admit(path);
  }
}

void MarkLattice::match(Trial& trial, Weights weights) {
  trial.probability = weights.probability;
  next_backoffs_[trial.backoffs + ++trial.matched] = weights.backoff;
  if (starts_longer_ngram(weights.backoff)) trial.next = {trial.key, trial.matched + 1};
}

// All trials take each step together, so that their cache misses overlap.
void MarkLattice::seek_longer_ngrams() {
  while (!seeking_.empty()) {
    for (const uint32_t index : seeking_) {
      Trial& trial = trials_[index];
      const Step& earlier = steps_[trial.earlier];
      trial.key = extend_key(trial.key, earlier.token);
      trial.earlier = earlier.parent;
      prefetch(lm_.home(trial.matched + 2, trial.key));
    }
    std::erase_if(seeking_, [&](uint32_t index) {
      Trial& trial = trials_[index];
      Weights weights;
      if (!lm_.find(trial.matched + 2, trial.key, weights)) return true;
      match(trial, weights);
      return trial.matched == trial.from.context.length;
    });
  }
}

MarkLattice::Path* MarkLattice::admit(const Path& path) {
  if (path.score < best_ - beam_) return nullptr;
  best_ = std::max(best_, path.score);
  for (Path& other : next_paths_) {
    if (other.context.key == path.context.key && other.context.length == path.context.length) {
      return path.score > other.score ? &(other = path) : nullptr;
    }
  }
  return &next_paths_.emplace_back(path);
}

void MarkLattice::next_round() {
  seek_longer_ngrams();
  for (const Trial& trial : trials_) {
    float score = trial.from.score + trial.probability;
    for (uint32_t length = trial.matched; length < trial.from.context.length; ++length) {
      score += backoffs_[trial.from.backoffs + length];
    }
    if (admit({trial.next, score, static_cast<uint32_t>(steps_.size()), trial.backoffs})) {
      steps_.push_back({trial.token, trial.from.step, trial.mark});
    }
  }
  // Scores are kept relative to the best, so that a long text loses no precision.
  paths_.clear();
  for (Path path : next_paths_) {
    path.score -= best_;
    if (path.score < -beam_) continue;
    paths_.push_back(path);
    if (path.score == 0) std::swap(paths_.front(), paths_.back());
  }
  backoffs_.swap(next_backoffs_);
  backoffs_used_ = 0;
  next_paths_.clear();
  trials_.clear();
  best_ = -INFINITY;
}

}  // namespace verbeam::formatting

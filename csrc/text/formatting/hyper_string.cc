#include "text/formatting/hyper_string.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "text/formatting/casing.h"
#include "text/formatting/pauses.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kStop = 1, kQuestion = 2, kNoMark = kSearchMarks.size();

// A word or mark on some path, and the step before it.
struct Step {
  WordId token;
  uint32_t parent;
  uint8_t mark;  // kNoMark for a word
};

struct StepsBefore {
  WordId pop() {
    const Step& step = steps[at];
    at = step.parent;
    return step.token;
  }

  const Step* steps;
  uint32_t at;
};

// The model's nearest mark to the punctuation that a word has already.
size_t existing_mark(const Word& word) {
  if (!word.marked()) return kNoMark;
  const size_t at = word.trail.find_last_of(kSearchMarks);
  if (at != word.trail.npos) return kSearchMarks.find(word.trail[at]);
  return word.ends_sentence ? kStop : 0;
}

}  // namespace

// A Viterbi search. Paths that the model cannot tell apart merge, and only the better goes on.
class HyperString::Lattice {
 public:
  struct Path {
    Context context;
    float score;
    uint32_t step;
  };

  Lattice(const LmView& lm, float beam, size_t words) : lm_(lm), beam_(beam) {
    steps_.reserve(8 * words + 1);
    steps_.push_back({lm.begin_word, 0, kNoMark});
    paths_.push_back({lm.begin_context(), 0, 0});
  }

  const std::vector<Path>& paths() const { return paths_; }
  const Step& step(uint32_t at) const { return steps_[at]; }

  WordScore score(const Path& path, WordId token) const {
    return lm_.score(StepsBefore{steps_.data(), path.step}, path.context.length, token);
  }

  // Carries a path into the next round with one more token.
  void extend(const Path& path, WordId token, size_t mark, float bonus) {
    if (path.score + bonus < best_ - beam_) return;
    const WordScore scored = score(path, token);
    if (Path* kept = admit(scored.next, path.score + scored.log10 + bonus)) {
      kept->step = static_cast<uint32_t>(steps_.size());
      steps_.push_back({token, path.step, static_cast<uint8_t>(mark)});
    }
  }

  void carry(const Path& path) {
    if (Path* kept = admit(path.context, path.score)) kept->step = path.step;
  }

  // Scores are kept relative to the best, so that a long text loses no precision.
  void next_round() {
    paths_.clear();
    for (Path path : next_) {
      path.score -= best_;
      if (path.score < -beam_) continue;
      paths_.push_back(path);
      if (path.score == 0) std::swap(paths_.front(), paths_.back());
    }
    next_.clear();
    best_ = -INFINITY;
  }

 private:
  Path* admit(Context context, float score) {
    if (score < best_ - beam_) return nullptr;
    best_ = std::max(best_, score);
    for (Path& other : next_) {
      if (other.context.key != context.key || other.context.length != context.length) continue;
      if (score <= other.score) return nullptr;
      other.score = score;
      return &other;
    }
    return &next_.emplace_back(Path{context, score, 0});
  }

  const LmView& lm_;
  float beam_, best_ = -INFINITY;
  std::vector<Step> steps_;
  std::vector<Path> paths_, next_;
};

HyperString::HyperString(std::shared_ptr<const LanguageModel> model, HyperStringSettings settings,
                         const Letters& letters)
    : model_(std::move(model)), settings_(settings) {
  for (size_t mark = 0; mark < marks_.size(); ++mark) {
    marks_[mark] = model_->find(kSearchMarks.substr(mark, 1));
  }
  if (std::ranges::count(marks_, kUnknownWord) == std::ssize(marks_)) {
    reject("the language model has none of the marks , . ? : ; as a word: ",
           "make it with `verbeam lm build --punctuated`");
  }
  const LmView& lm = model_->view();
  std::vector<WordId> key_of(lm.word_count);
  for (WordId id = 0; id < lm.word_count; ++id) {
    if (model_->is_marker(id)) continue;
    key_of[id] = keys_.add(letters.lower(model_->word(id)));
    casings_.push_back(id);
  }
  std::ranges::sort(casings_, {}, [&](WordId id) {
    return std::tuple(key_of[id], -lm.unigrams[id].probability, id);
  });
  starts_.assign(keys_.size() + 1, 0);
  for (const WordId id : casings_) ++starts_[key_of[id] + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::span<const WordId> HyperString::casings(std::string_view key) const {
  static constexpr WordId kUnknown[] = {kUnknownWord};
  const WordId id = keys_.find(key);
  if (id == kNoWord || starts_[id] == starts_[id + 1]) return kUnknown;
  return std::span(casings_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
}

void HyperString::search(Passage& passage, bool casing, bool open_ended) const {
  std::vector<Word>& words = passage.words;
  const LmView& lm = model_->view();
  // Looking every word up first lets the cache misses overlap.
  std::vector<std::span<const WordId>> choices(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    choices[i] = casings(word.key);
    size_t own = 0;
    // A first capital may only mean that the word starts a sentence.
    if (word.has_capital && i > 0 && !words[i - 1].ends_sentence) {
      own = std::ranges::find(choices[i], model_->find(word.text)) - choices[i].begin();
    }
    if (!casing || word.has_capital || word.frozen) {
      choices[i] = choices[i].subspan(own < choices[i].size() ? own : 0, 1);
    }
  }

  Lattice lattice(lm, settings_.beam, words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const Word& word = words[i];
    for (const auto& path : lattice.paths()) {
      for (const WordId choice : choices[i]) lattice.extend(path, choice, kNoMark, 0);
    }
    lattice.next_round();

    const size_t existing = existing_mark(word);
    const bool closed = existing != kNoMark || word.frozen || word.unbroken;
    const bool must_end = i + 1 == words.size() && !open_ended && marks_[kStop] != kUnknownWord;
    for (const auto& path : lattice.paths()) {
      if (existing != kNoMark && marks_[existing] != kUnknownWord) {
        lattice.extend(path, marks_[existing], existing, 0);
      } else if (closed || !must_end) {
        lattice.carry(path);
      }
    }
    for (size_t mark = 0; !closed && mark < marks_.size(); ++mark) {
      const bool ends = mark == kStop || mark == kQuestion;
      if (marks_[mark] == kUnknownWord || (must_end && !ends)) continue;
      const float bonus =
          settings_.bonuses[mark] + pause_bonus(word.pause, ends) * std::numbers::log10e_v<float>;
      for (const auto& path : lattice.paths()) lattice.extend(path, marks_[mark], mark, bonus);
    }
    lattice.next_round();
  }

  uint32_t at = 0;
  float best = -INFINITY;
  for (const auto& path : lattice.paths()) {
    const float score = path.score + (open_ended ? 0 : lattice.score(path, lm.end_word).log10);
    if (score > best) best = score, at = path.step;
  }
  for (size_t i = words.size(); i > 0; at = lattice.step(at).parent) {
    const Step& step = lattice.step(at);
    Word& word = words[i - 1];
    if (step.mark != kNoMark) {
      if (!word.marked()) word.mark = kSearchMarks[step.mark];
      continue;
    }
    --i;
    if (!casing || step.token == kUnknownWord || word.has_capital || word.frozen) continue;
    const std::string_view spelling = model_->word(step.token);
    if (spelling == word.key || is_address(word.text)) continue;
    const bool plain_capital = passage.letters().capital(word.key) == spelling;
    if (plain_capital) {
      word.text = passage.keep(passage.letters().capital(word.text));
    } else if (word.key == word.text && !word.boosted) {
      word.text = spelling;
    }
    word.has_capital = word.text != word.key;
  }
}

}  // namespace verbeam::formatting

#include "search/lattice.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/interrupt.h"

namespace verbeam {
namespace {

constexpr uint32_t kNoWalk = UINT32_MAX;

// The step after a join has the timing of the winner's token. The loser's differs up to the join.
void take_timing(const Step& join, Step& next) {
  if (next.previous_end > join.frame + 1) {
    next.previous_peak = std::max(next.previous_peak, join.previous_peak);
  } else {
    next.previous_end = join.previous_end;
    next.previous_peak = join.previous_peak;
  }
}

}  // namespace

void Alternatives::Suffix::prepend(const Lexicon& lexicon, std::string_view bytes) {
  if (bytes.empty()) return;
  const auto add = [this](uint8_t byte) { hash_ = scramble(hash_ + byte + 1); };
  const bool needed =
      gap_ == Gap::kIfNeeded && script_ == Script::kSpaced && last_script(bytes) == Script::kSpaced;
  if (needed || gap_ == Gap::kSpace) add(' ');
  gap_ = Gap::kNone;
  for (size_t at = bytes.size(); at-- > 0;) add(bytes[at]);
  if (lexicon.view().words_end_anywhere) script_ = first_script(bytes);
}

void Alternatives::Suffix::prepend(const Setup& setup, const Step& step) {
  const Lexicon& lexicon = *setup.lexicon;
  const LexiconView& view = setup.rules.lexicon;
  const Token token = step.token == kNoToken ? Token{} : view.tokens[step.token];
  const std::string_view bytes = lexicon.bytes(token.text);
  if (token.key.size && entry_ != kNoEntry) {
    prepend(lexicon, lexicon.entry_text(std::exchange(entry_, kNoEntry)));
    part_ = Part::kSpelling;
  }
  if (token.key.size && part_ != Part::kAsHeard) {
    const auto lend = [this](uint8_t byte) {
      lent_ = static_cast<uint32_t>(scramble(lent_ + byte));
    };
    // Marks between letters are not written, unlike those before them.
    if (std::exchange(part_, Part::kSpelling) == Part::kMarks) lend(' ');
    if (lexicon.cased()) std::for_each(bytes.rbegin(), bytes.rend(), lend);
  } else {
    prepend(lexicon, bytes);
    if (!bytes.empty() && part_ == Part::kSpelling) part_ = Part::kMarks;
  }
  if (step.entry == kNoEntry) return;
  const bool listed = step.entry < view.entry_count && !lexicon.entry_text(step.entry).empty();
  entry_ = listed ? step.entry : kNoEntry;
  part_ = Part::kAsHeard;
  if (hash_ == 0 || !lexicon.spaced()) return;
  if (token.starts_word && (setup.rules.closed || !lexicon.joins(step.token))) {
    gap_ = Gap::kSpace;
  } else if (view.words_end_anywhere && lexicon.knows_words()) {
    gap_ = std::max(gap_, Gap::kIfNeeded);
  }
}

uint64_t Alternatives::Suffix::state() const {
  return scramble(text()) ^
         (uint64_t{entry_} << 4 | static_cast<uint8_t>(gap_) << 2 | static_cast<uint8_t>(part_));
}

Alternatives::Alternatives(const Setup& setup, const Beam& beam)
    : setup_(setup),
      beam_(beam),
      first_(beam.root),
      endings_(endings_of(setup.rules, beam, SIZE_MAX)),
      visits_(1024) {
  least_ = int64_t{endings_.front().move.state.score} - setup.rules.beam_margin;
  walks_.reserve(256);
  trail_.reserve(1024);
  for (uint32_t at = 0; at < endings_.size(); ++at) {
    Suffix suffix;
    suffix.prepend(setup, endings_[at].step);
    walks_.push_back(
        {endings_[at].move.state.score, at, endings_[at].from->step, kNoWalk, 0, 0, 0, suffix});
    waiting_.emplace(walks_.back().score, ~at);
  }
}

Alternatives::Alternatives(const Setup& setup, const Beam& beam, uint32_t first, uint32_t last,
                           Score margin)
    : setup_(setup), beam_(beam), first_(first), least_(-margin), visits_(1024) {
  walks_.push_back({0, 0, last, kNoWalk, 0, 0, 0, {}});
  waiting_.emplace(0, ~0u);
}

bool Alternatives::reach(size_t count) {
  InterruptPacer pacer;
  while (found_.size() < count && !waiting_.empty()) {
    const uint32_t walk = ~waiting_.top().second;
    waiting_.pop();
    if (follow(walk)) found_.push_back(walk);
    pacer.count(walks_[walk].end - walks_[walk].begin);
  }
  return found_.size() >= count;
}

// Returns whether the walk gets to the first step with a new text.
bool Alternatives::follow(uint32_t index) {
  const Step* const steps = beam_.steps.data();
  Walk walk = walks_[index];
  walk.begin = static_cast<uint32_t>(trail_.size());
  uint32_t at = walk.last;
  for (;; at = steps[at].parent) {
    const Step& step = steps[at];
    trail_.push_back(at);
    if (at <= first_) break;
    if (!is_join(step)) {
      walk.suffix.prepend(setup_, step);
    } else if (walk.score - step.word_margin >= least_) {
      if (!is_first_at(at, walk.suffix.state())) break;
      const auto turn = static_cast<uint32_t>(trail_.size() - 1);
      waiting_.emplace(walk.score - step.word_margin, ~static_cast<uint32_t>(walks_.size()));
      walks_.push_back({walk.score - step.word_margin, walk.ending, step.scored_before, index, turn,
                        0, 0, walk.suffix});
    }
  }
  walk.end = static_cast<uint32_t>(trail_.size());
  walks_[index] = walk;
  return at == first_ && is_first_at(at, walk.suffix.text());
}

bool Alternatives::is_first_at(uint32_t step, uint64_t suffix) {
  const auto slot_for = [this](uint64_t key) -> uint64_t& {
    for (uint64_t at = key >> 1;; ++at) {
      uint64_t& slot = visits_[at & (visits_.size() - 1)];
      if (slot == 0 || slot == key) return slot;
    }
  };
  const uint64_t key = scramble(scramble(step) + suffix) | 1;
  if (std::exchange(slot_for(key), key)) return false;
  if (2 * ++visit_count_ < visits_.size()) return true;
  for (const uint64_t old : std::exchange(visits_, std::vector<uint64_t>(4 * visits_.size()))) {
    if (old) slot_for(old) = old;
  }
  return true;
}

void Alternatives::trace(size_t index, std::vector<Step>& path) const {
  path.clear();
  const Walk* walk = &walks_[found_[index]];
  std::optional<Step> turn;  // the latest since a token
  const auto retimed = [&](Step step) {
    if (turn) take_timing(*std::exchange(turn, {}), step);
    return step;
  };
  for (uint32_t end = walk->end;; walk = &walks_[walk->later]) {
    while (end-- > walk->begin) {
      if (const Step& step = beam_.steps[trail_[end]]; !is_join(step))
        path.push_back(retimed(step));
    }
    if (walk->later == kNoWalk) break;
    end = walk->turn;
    turn = retimed(beam_.steps[trail_[end]]);
  }
  path.push_back(retimed(endings_[walk->ending].step));
}

void JoinLimit::lower(const Beam& beam) {
  due_steps_ = 2 * beam.steps.size();
  // A little way back, the hypotheses have one past or a few.
  const size_t cut = std::max<size_t>(beam.root, beam.steps.size() / 4 * 3);
  std::set<uint32_t> pasts;
  for (const Hypothesis& hypothesis : beam.hypotheses) {
    uint32_t step = hypothesis.step;
    while (step > cut) step = beam.steps[step].parent;
    pasts.insert(step);
  }
  // Each text costs a walk through a stretch, and all of them must cost less than the search did.
  constexpr size_t kWalkedSteps = 1 << 18, kShortestStretch = 256, kWalksPerStep = 16;
  const size_t texts = most_paths(setup_.rules);
  const size_t stretch = std::max(kWalkedSteps / texts, kShortestStretch);
  if (pasts.size() * texts * stretch > kWalksPerStep * beam.steps.size()) return;
  Score widest = 0;
  for (const uint32_t last : pasts) {
    uint32_t first = last;
    for (size_t left = stretch; left && first != beam.root; --left)
      first = beam.steps[first].parent;
    Alternatives paths(setup_, beam, first, last, std::min(lag_, setup_.rules.beam_margin));
    if (!paths.reach(texts)) return;
    widest = std::max(widest, static_cast<Score>(-paths.score(texts - 1)));
  }
  lag_ = widest;
}

}  // namespace verbeam

#include "search/lattice.h"

#include <algorithm>
#include <optional>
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

// By bytes, not tokens, so that every split into pieces gives one text.
void Alternatives::Suffix::prepend(const Rules& rules, const Step& step) {
  const LexiconView& lexicon = rules.lexicon;
  const ByteSpan text = step.token == kNoToken ? ByteSpan{} : lexicon.tokens[step.token].text;
  for (uint32_t at = text.size; at-- > 0;) {
    const uint64_t ended = entry == kNoEntry ? 0 : lexicon.entries ? uint64_t{entry} + 1 : 1;
    hash = scramble(hash + (ended << 9) + lexicon.bytes[text.begin + at] + 1);
    entry = kNoEntry;
  }
  if (step.entry != kNoEntry) entry = step.entry;
}

Alternatives::Alternatives(const Rules& rules, const Beam& beam)
    : rules_(rules), beam_(beam), endings_(endings_of(rules, beam, SIZE_MAX)), visits_(1024) {
  least_ = int64_t{endings_.front().move.state.score} - rules.beam_margin;
  walks_.reserve(256);
  trail_.reserve(1024);
  for (uint32_t at = 0; at < endings_.size(); ++at) {
    Suffix suffix;
    suffix.prepend(rules, endings_[at].step);
    walks_.push_back({endings_[at].move.state.score, at, kNoWalk, 0, 0, 0, suffix});
    waiting_.emplace(walks_.back().score, ~at);
  }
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

// Returns whether the walk gets to the root with a new text.
bool Alternatives::follow(uint32_t index) {
  const Step* const steps = beam_.steps.data();
  Walk walk = walks_[index];
  walk.begin = static_cast<uint32_t>(trail_.size());
  uint32_t at = walk.later == kNoWalk ? endings_[walk.ending].from->step
                                      : steps[trail_[walk.turn]].scored_before;
  for (;; at = steps[at].parent) {
    const Step& step = steps[at];
    trail_.push_back(at);
    if (at == beam_.root) break;
    if (!is_join(step)) {
      walk.suffix.prepend(rules_, step);
    } else if (walk.score - step.word_margin >= least_) {
      if (!is_first_at(at, walk.suffix)) break;
      const auto turn = static_cast<uint32_t>(trail_.size() - 1);
      waiting_.emplace(walk.score - step.word_margin, ~static_cast<uint32_t>(walks_.size()));
      walks_.push_back(
          {walk.score - step.word_margin, walk.ending, index, turn, 0, 0, walk.suffix});
    }
  }
  walk.end = static_cast<uint32_t>(trail_.size());
  walks_[index] = walk;
  return at == beam_.root && is_first_at(at, {walk.suffix.hash});
}

bool Alternatives::is_first_at(uint32_t step, const Suffix& suffix) {
  const auto slot_for = [this](uint64_t key) -> uint64_t& {
    for (uint64_t at = key >> 1;; ++at) {
      uint64_t& slot = visits_[at & (visits_.size() - 1)];
      if (slot == 0 || slot == key) return slot;
    }
  };
  const uint64_t key = scramble(scramble(uint64_t{step} << 32 | suffix.entry) ^ suffix.hash) | 1;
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

}  // namespace verbeam

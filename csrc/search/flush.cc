#include "search/flush.h"

#include <utility>

#include "search/moves.h"

namespace verbeam {

size_t keep_best_ending(const Rules& rules, Beam& beam) {
  DirectLm lm;
  WordRivals rivals;
  const Hypothesis* from = beam.hypotheses.data();
  Move best{};
  best.state.score = INT32_MIN;
  for (const Hypothesis& hypothesis : beam.hypotheses) {
    Move open{hypothesis.state, kNoEntry, kNoWord, 0, hypothesis.state.node != kRoot};
    open.state.token = kNoToken;
    if (rules.boost.active()) open.state.score += match_phrases(rules, open.state, true, {});
    const History history{beam.steps.data(), hypothesis.scored_step};
    end_word(rules, lm, history, open, [&](const Move& move) {
      if (move.ends_word()) rivals.add(move.entry, move.state.score);
      if (wins_merge(move, hypothesis, best, *from)) best = move, from = &hypothesis;
    });
  }
  const size_t index = from - beam.hypotheses.data();
  Hypothesis kept =
      hypothesis_after(rules, *from, best, from->key, static_cast<uint32_t>(beam.steps.size()));
  if (best.emits) beam.steps.push_back(step_of(*from, best, beam.frames, rivals));
  // The next frame may only repeat the last one's token.
  kept.state.token = from->state.token;
  kept.state.boost = first_state(rules).boost;
  beam.offset += std::exchange(kept.state.score, 0);
  beam.hypotheses.assign(1, kept);
  return index;
}

std::vector<Step> ended_path(std::span<const Step> path) {
  while (path.size() > 1 && path.back().entry == kNoEntry) path = path.first(path.size() - 1);
  if (path.size() == 1) return {};
  std::vector<Step> ended(path.begin(), path.end());
  ended.back().token = kNoToken;
  return ended;
}

}  // namespace verbeam

// How a beam search prunes, merges and records the scorer's moves, for host and device.
#pragma once

#include "scorer/advance.h"
#include "search/rules.h"

namespace verbeam {

VERBEAM_HD Step first_step(const Rules& rules) {
  return {kNoStep, kNoStep, rules.lm.begin_word, kEmptyEntry, kNoToken, 0, 0, 0, 0, 0};
}

// Its step is number 0.
VERBEAM_HD Hypothesis first_hypothesis(const Rules& rules) {
  State state = first_state(rules);
  state.token = rules.lexicon.blank;
  return {state, 0, {1, 1, false}, 0, 0, 0, 0};
}

template <bool kBoost>
VERBEAM_HD bool within_beam(const Rules& rules, const State& state, Score top) {
  return reach_of<kBoost>(rules, state) + rules.beam_margin >= top;
}

// A full beam keeps the highest. For a state before log_add's gain. The top always stays: partial
// matches may fill the rest of the beam but cannot replace it, and so some pair is always worth
// trying.
template <bool kBoost>
VERBEAM_HD Score rank_of(const Rules& rules, const State& state, Score top, Score gain) {
  if (kBoost && standing<kBoost>(rules, state) == top) return INT32_MAX;
  return reach_of<kBoost>(rules, state) + gain;
}

// Hashes bytes, not tokens, so that every split into pieces gives one text.
VERBEAM_HD TextHash text_after(const Rules& rules, const Hypothesis& from, const Move& move) {
  TextHash text = from.text;
  if (rules.merging == Merging::kFuture || !move.emits) return text;
  const auto append = [&](uint64_t symbol) {
    const uint64_t bits = scramble(symbol + 1);
    text.whole = scramble(text.whole ^ bits);
    text.recent = (text.recent << 1) + bits;
  };
  if (move.entry != kNoEntry && text.in_word) {
    append(rules.lexicon.entries ? uint64_t{move.entry} + 256 : ' ');
    text.in_word = false;
  }
  if (move.state.token == kNoToken) return text;
  const ByteSpan span = rules.lexicon.tokens[move.state.token].text;
  for (uint32_t at = 0; at < span.size; ++at) append(rules.lexicon.bytes[span.begin + at]);
  text.in_word |= span.size > 0;
  return text;
}

// For n-best the beam grows by this much for each text.
inline constexpr uint32_t kHypothesesPerText = 8;

// Past the n best with one future, none can be among the n best at the end. They would fill
// the beam with variants of old words, and leave no room for the next one.
VERBEAM_HD uint32_t most_per_future(const Rules& rules) {
  return rules.merging == Merging::kWholeText ? rules.beam_size / kHypothesesPerText : UINT32_MAX;
}

// Moves with one key merge.
template <bool kBoost>
VERBEAM_HD uint64_t key_of(const Rules& rules, const Hypothesis& from, const Move& move) {
  uint64_t key = future_of<kBoost>(move.state);
  if (rules.merging != Merging::kFuture) {
    const TextHash text = text_after(rules, from, move);
    key = scramble(key) ^ (rules.merging == Merging::kWholeText ? text.whole : text.recent);
  }
  return scramble(key);
}

// Among the moves with one key, and among the ways to end the text.
VERBEAM_HD bool wins_merge(const Move& move, const Hypothesis& from, const Move& other,
                           const Hypothesis& other_from) {
  if (move.state.score != other.state.score) return move.state.score > other.state.score;
  return from.key != other_from.key ? from.key < other_from.key : move.entry < other.entry;
}

// The two best different words among the moves that end one, added in any order.
struct WordRivals {
  Score best = INT32_MIN, second = INT32_MIN;
  uint32_t best_entry = kNoEntry;

  VERBEAM_HD void add(uint32_t entry, Score score) {
    if (entry != best_entry) second = larger(second, smaller(best, score));
    if (score > best) {
      best = score;
      best_entry = entry;
    }
  }

  VERBEAM_HD Score margin(const Move& move) const {
    const Score rival = move.entry == best_entry ? second : best;
    return rival == INT32_MIN ? kClearMargin : smaller(move.state.score - rival, +kClearMargin);
  }
};

// `rivals` holds the kept moves of the frame that ends_word().
VERBEAM_HD Step step_of(const Hypothesis& from, const Move& move, uint32_t frame,
                        const WordRivals& rivals) {
  return {from.step,      from.scored_step, move.lm_word,
          move.entry,     move.state.token, frame,
          from.token_end, from.token_peak,  move.ends_word() ? rivals.margin(move) : 0,
          move.log10};
}

// Makes a move, but for the key and the timing of its token. `step` is where the move's step is
// stored, if it emits.
VERBEAM_HD void follow(const Rules& rules, const Move& move, uint32_t step,
                       Hypothesis& hypothesis) {
  if (rules.merging != Merging::kFuture) hypothesis.text = text_after(rules, hypothesis, move);
  hypothesis.state = move.state;
  if (move.lm_word != kNoWord) hypothesis.scored_step = step;
  if (!move.emits) return;
  hypothesis.step = step;
  hypothesis.token_peak = INT32_MIN;
}

VERBEAM_HD Hypothesis hypothesis_after(const Rules& rules, const Hypothesis& from, const Move& move,
                                       uint64_t key, uint32_t step) {
  Hypothesis next = from;
  follow(rules, move, step, next);
  next.key = key;
  return next;
}

}  // namespace verbeam

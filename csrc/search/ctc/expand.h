// CTC's rules, for host and device. Every back end takes a frame in the same way, and no
// part depends on the order of the hypotheses:
//
//  1. If the frame repeats_settled_token(), hold_token() on every hypothesis, and that is all.
//  2. expand() every pair of a hypothesis and a survivor that is worth_trying().
//  3. `top` is the highest standing() of any move. Keep the moves that are within_beam() of it.
//  4. Of the moves with one key_of(), keep the one that wins_merge(). With log_add, it then gains
//     log_of_mass() of the sum of mass_below() over the kept moves with its whole text.
//  5. Keep the `beam_size` that are first by rank_of(), then by the lower key. Of those with
//     one future_of(), keep the most_per_future() that are first by score, then by the lower key.
//  6. Subtract `top` from their scores; take() each; a move that emits adds its step_of().
//
// At the end, end_text() gives each hypothesis's last moves.
#pragma once

#include "search/moves.h"

namespace verbeam {

// The survivors of one frame.
struct Frame {
  const Survivor* survivors;
  uint32_t count;
  uint32_t index;  // from the start of the stream

  VERBEAM_HD uint32_t sole_token() const { return count == 1 ? survivors[0].token : kNoToken; }

  // The margin of a survivor over the best other token.
  VERBEAM_HD Score margin(const Rules& rules, uint32_t rank) const {
    if (rank > 0) return survivors[rank].score;
    const Score known = round_to_score(rules.token_margin);
    return count > 1 ? smaller(-survivors[1].score, known) : known;
  }
};

// Step 1. `settled` is the sole_token() of the frame before; every hypothesis then holds it.
VERBEAM_HD bool repeats_settled_token(const Rules& rules, const Frame& frame, uint32_t settled) {
  if (settled == kNoToken || frame.sole_token() != settled) return false;
  return rules.separator_score == 0 || !rules.lexicon.tokens[settled].separates;
}

VERBEAM_HD void time_token(const Frame& frame, Score margin, Hypothesis& hypothesis) {
  hypothesis.token_end = frame.index + 1;
  hypothesis.token_peak = larger(hypothesis.token_peak, margin);
}

VERBEAM_HD void hold_token(const Rules& rules, const Frame& frame, uint32_t rank,
                           Hypothesis& hypothesis) {
  if (hypothesis.state.token == rules.lexicon.blank) return;
  time_token(frame, frame.margin(rules, rank), hypothesis);
}

// Step 2. Once it fails for a survivor, it fails for the later ones.
template <bool kBoost>
VERBEAM_HD bool worth_trying(const Rules& rules, const State& state, Survivor survivor) {
  Score margin = rules.beam_margin;
  if (kBoost) {
    margin = larger(margin, round_to_score(rules.boost.token_margin));
  } else if (survivor.score < 0) {
    margin = smaller(margin, rules.detour_margin);
  }
  return reach_of<kBoost>(rules, state) + survivor.score >= -margin;
}

template <bool kBoost>
VERBEAM_HD Proposal proposal_of(const Rules& rules, Survivor survivor) {
  return {survivor.token, survivor.score, survivor.score == 0,
          kBoost && survivor.score < -round_to_score(rules.token_margin)};
}

// A blank or a repeat adds nothing to the text.
VERBEAM_HD bool is_silent(const Rules& rules, const State& state, uint32_t token) {
  return token == rules.lexicon.blank || token == state.token;
}

// Takes a silent token, or returns false: it is refused where any other would be.
template <bool kBoost>
VERBEAM_HD bool stay(const Rules& rules, Proposal proposal, State& state) {
  if (!may_dodge<kBoost>(rules, state)) {
    if (!proposal.best && in_run(state)) return false;
    if (proposal.weak && rules.boost.allowance(state.boost.node) <= 0) return false;
  }
  state.token = proposal.token;
  state.score +=
      proposal.score + (rules.lexicon.tokens[proposal.token].separates ? rules.separator_score : 0);
  return true;
}

// Step 2: calls emit(move) for each way in which the hypothesis can take the survivor.
template <bool kBoost, class Lm, class Emit>
VERBEAM_HD void expand(const Rules& rules, Lm& lm, const Step* steps, const Hypothesis& from,
                       Survivor survivor, Emit emit) {
  const Proposal proposal = proposal_of<kBoost>(rules, survivor);
  if (!is_silent(rules, from.state, survivor.token)) {
    return advance<kBoost>(rules, lm, PastSteps{steps, from}, from.state, proposal, emit);
  }
  Move move{from.state, kNoEntry, kNoWord, 0, false};
  if (stay<kBoost>(rules, proposal, move.state)) emit(move);
}

// Step 6.
VERBEAM_HD Hypothesis take(const Rules& rules, const Frame& frame, uint32_t rank,
                           const Hypothesis& from, const Move& move, uint64_t key, uint32_t step) {
  Hypothesis next = hypothesis_after(rules, from, move, key, step);
  hold_token(rules, frame, rank, next);
  return next;
}

}  // namespace verbeam

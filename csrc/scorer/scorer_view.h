// The scorer's tables and state, for host and device. advance.h has the rules.
//
// kBoost must equal scorer.boost.active(); it keeps boosting out of the plain loops.
#pragma once

#include "biasing/boost_view.h"
#include "lexicon/word_scores.h"

namespace verbeam {

struct ScorerView : WordScores {
  BoostView boost;
};

// What a move ends, when it is not a lexicon entry.
inline constexpr uint32_t kNoEntry = UINT32_MAX;           // nothing: the word goes on
inline constexpr uint32_t kUnknownEntry = UINT32_MAX - 1;  // a word that the lexicon lacks
inline constexpr uint32_t kEmptyEntry = UINT32_MAX - 2;    // a gap, or marks alone

// All that decides what a text's further tokens score.
struct State {
  uint64_t context_key;
  uint32_t context_length;
  NodeId node;
  uint32_t token;  // the latest; the scorer only sets it, so a search may put its own here
  BoostState boost;
  Score score;  // includes the estimate of the open word; a search may shift it at will
};

// One way for a state to take a token.
struct Move {
  State state;
  uint32_t entry;  // of the word that ends just before the token
  WordId lm_word;  // what the LM scored, or kNoWord
  float log10;     // of lm_word
  bool emits;      // false in a search's own moves that add nothing to the text

  VERBEAM_HD bool ends_word() const { return entry != kNoEntry && entry != kEmptyEntry; }
};

VERBEAM_HD State first_state(const ScorerView& scorer) {
  const Context context = scorer.lm.begin_context();
  return {context.key, context.length, kRoot, kNoToken, {kRoot, 0}, 0};
}

// The score with what a half-matched phrase may still earn: prune a state by this.
template <bool kBoost>
VERBEAM_HD Score reach_of(const ScorerView& scorer, const State& state) {
  return kBoost ? state.score + scorer.boost.allowance(state.boost.node) : state.score;
}

// The score less what a half-matched phrase may still cost: prune the others against this.
template <bool kBoost>
VERBEAM_HD Score standing(const ScorerView& scorer, const State& state) {
  return kBoost ? state.score - scorer.boost.threat(state.boost.node) : state.score;
}

VERBEAM_HD uint64_t scramble(uint64_t value) {
  value *= 0x9e3779b97f4a7c15ULL;
  return value ^ value >> 32;
}

// States with one future score every further token alike, so they may merge.
template <bool kBoost>
VERBEAM_HD uint64_t future_of(const State& state) {
  const uint64_t key = scramble(uint64_t{state.node} << 32 | state.token) ^ state.context_key;
  return kBoost ? scramble(key) ^ (uint64_t{state.boost.node} << 32 | state.boost.relieved) : key;
}

}  // namespace verbeam

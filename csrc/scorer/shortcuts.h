// Two shortcuts through advance(), for a token inside a word and one that starts the next. Where
// one serves there is a single move at most, so a search can change a state in place.
#pragma once

#include "scorer/advance.h"

namespace verbeam {

enum class Shortcut { kNone, kWithinWord, kNextWord };

VERBEAM_HD Shortcut shortcut_for(const ScorerView& scorer, const Token& token) {
  const LexiconView& lexicon = scorer.lexicon;
  if (scorer.lm_scores_tokens) return Shortcut::kNone;
  if (token.starts_word) return lexicon.spans_separators ? Shortcut::kNone : Shortcut::kNextWord;
  return lexicon.has_unspaced || lexicon.words_end_anywhere ? Shortcut::kNone
                                                            : Shortcut::kWithinWord;
}

// Whether the token's shortcut serves this state: no run can start or go on, and no homophone.
template <Shortcut kShortcut, class Past>
VERBEAM_HD bool serves(const ScorerView& scorer, const Past& past, const State& state,
                       const Token& token) {
  if (kShortcut == Shortcut::kNone) return false;
  if (kShortcut == Shortcut::kWithinWord && state.node != kRoot && state.node != kOffTrie)
    return true;
  if (in_run(state)) return false;
  if (kShortcut == Shortcut::kWithinWord && state.node == kOffTrie) return !past.word_is_endless();
  const bool may_run = scorer.allows_runs && token.key.size;
  if (state.node == kRoot) return !may_run || past.words(kNoWord).pop() != kUnknownWord;
  const uint32_t index = open_entry(scorer, state);
  const Entry entry = index == kNoValue ? Entry{kUnknownWord, 0} : scorer.lexicon.entry(index);
  return !entry.homophone_follows && (!may_run || entry.lm_word != kUnknownWord);
}

// As WordScores::spell() from a node in the trie, with no branch on whether a word goes on.
VERBEAM_HD Score spell_byte(const ScorerView& scorer, NodeId& node, uint8_t byte) {
  const TrieNode* nodes = scorer.lexicon.trie.nodes;
  const Score before = node == kRoot ? 0 : scorer.weigh(nodes[node].best);
  const NodeId cell = nodes[node].base + byte;
  const Score lost = -Score{nodes[cell].parent != node};
  node = cell | lost;
  return ((scorer.weigh(nodes[cell].best) & ~lost) | (scorer.unknown_estimate & lost)) - before;
}

// Completes a move that has only its state yet, or returns false if there is none.
template <Shortcut kShortcut, bool kBoost, class Lm, class Past>
VERBEAM_HD bool take_shortcut(const ScorerView& scorer, Lm& lm, const Past& past, Proposal proposal,
                              const Token& token, Move& move) {
  constexpr bool kEnds = kShortcut == Shortcut::kNextWord;
  State& state = move.state;
  const bool needs_phrase = kBoost && proposal.weak && !may_dodge<kBoost>(scorer, state);
  if (kBoost && !match_token(scorer, state, kEnds, token, needs_phrase)) return false;
  state.token = proposal.token;
  state.score += proposal.score + (kEnds && token.separates ? scorer.separator_score : 0);
  if (kEnds) end_word_as(scorer, lm, past.words(kNoWord), open_entry(scorer, state), move);
  const uint8_t* key = scorer.lexicon.bytes + token.key.begin;
  if (token.key.size == 1 && state.node != kOffTrie) {
    state.score += spell_byte(scorer, state.node, *key);
  } else if (token.key.size) {
    state.score += scorer.spell(state.node, key, token.key.size);
  }
  return true;
}

}  // namespace verbeam

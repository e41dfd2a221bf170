#pragma once

#include "base/score.h"
#include "lexicon/lexicon_view.h"

namespace verbeam {

// The trie node of a word that the lexicon does not have.
inline constexpr NodeId kOffTrie = kNoNode;

// With a closed vocabulary an unknown word costs this much, more than any margin, so it survives
// only where no known word can go on. It is then left out, and the rest of the utterance is kept.
inline constexpr Score kDropCost = 400 * kNat;

// What words score by the lexicon, the LM and their weights, before any boost.
struct WordScores {
  LexiconView lexicon;
  LmView lm;  // order 0 without one
  bool lm_scores_tokens;
  bool closed;
  bool allows_runs;  // of unknown words; see scorer/advance.h
  float lm_weight;
  float unknown_lift;      // added to the LM's log10 for <unk>
  Score word_score;        // for a known word
  Score token_score;       // for a token, with a token LM
  Score unknown_score;     // in place of word_score
  Score unknown_estimate;  // unknown_score and the weighted unigram of <unk>
  Score unknown_byte;      // for each byte off the trie
  Score separator_score;
  Score run_score;  // for starting a run

  VERBEAM_HD Score weigh(float log10) const { return to_score(lm_weight * log10); }

  // The best that the open word can still score by unigram. A hypothesis pays it in advance, so
  // that it compares fairly with those that have just paid for a word.
  VERBEAM_HD Score estimate(NodeId node) const {
    if (node == kOffTrie) return unknown_estimate;
    return node == kRoot ? 0 : weigh(lexicon.trie.nodes[node].best);
  }

  // Follows bytes down the trie and returns the change of score.
  VERBEAM_HD Score spell(NodeId& node, const uint8_t* bytes, uint32_t size) const {
    const Score before = estimate(node);
    uint32_t at = 0;
    for (; at < size && node != kOffTrie; ++at) node = lexicon.trie.child(node, bytes[at]);
    return estimate(node) - before + static_cast<Score>(smaller(size - at, 32u)) * unknown_byte;
  }
};

}  // namespace verbeam

#pragma once

#include <cmath>

#include "base/trie_view.h"
#include "lm/lm_view.h"

namespace verbeam {

struct ByteSpan {
  uint32_t begin, size;
};

inline constexpr uint32_t kNoToken = UINT32_MAX;

// Whether a word may end at one side of a token, though no token marks it. See word_edges.h.
enum class Edge : uint8_t {
  kPlain,     // only if the neighbour allows it
  kPossible,  // the scores decide
  kLikely,    // it does, unless a known word or a boosted phrase goes on
  kBound,     // never
};

VERBEAM_HD Edge edge_between(Edge after, Edge before) { return after > before ? after : before; }

struct Token {
  ByteSpan text;  // what it writes
  ByteSpan key;   // what it spells: the text in the vocabulary's case, less the marks that it lacks
  WordId lm_word;    // what a token LM scores for it, or kNoWord
  bool starts_word;  // ends the word before it
  bool separates;    // starts a word and writes nothing
  Edge before = Edge::kPlain, after = Edge::kPlain;
};

// Entries with one spelling are adjacent, and the trie points to the first.
struct Entry {
  WordId lm_word;
  uint32_t homophone_follows;
};

// A model without <unk> gives it -100, which would close the vocabulary, so the search lifts the
// unigram of <unk> to about what estimation gives it in a vocabulary of that size.
inline float usable_unigram(const LmView& lm, WordId word) {
  constexpr float kAbsent = -20, kUnderMean = -1.5f;
  const float log10 = lm.unigrams[word].probability;
  if (word != kUnknownWord || log10 >= kAbsent) return log10;
  return kUnderMean - log10f(static_cast<float>(lm.word_count));
}

// The tokens, and the words that they can spell.
struct LexiconView {
  const Token* tokens = nullptr;
  const uint8_t* bytes = nullptr;  // that the tokens' spans index
  const Entry* entries = nullptr;  // null if the trie's values are the LM's own ids
  TrieView trie;
  uint32_t token_count = 0, byte_count = 0, entry_count = 0;
  uint32_t blank = 0;
  bool spans_separators = false;    // some spelling has a separator inside it
  bool words_end_anywhere = false;  // no token marks a boundary, so any may start a word
  bool has_unspaced = false;        // some tokens are of a script without spaces

  VERBEAM_HD Entry entry(uint32_t index) const {
    return entries ? entries[index] : Entry{index, 0};
  }

  // Whether some word goes on from the node with the token.
  VERBEAM_HD bool leads_on(NodeId node, const Token& token) const {
    for (uint32_t at = 0; at < token.key.size && node != kNoNode; ++at) {
      node = trie.child(node, bytes[token.key.begin + at]);
    }
    return node != kNoNode;
  }
};

}  // namespace verbeam

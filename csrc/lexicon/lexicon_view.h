#pragma once

#include "lexicon/trie_view.h"
#include "lm/lm_view.h"

namespace verbeam {

struct ByteSpan {
  uint32_t begin, size;
};

inline constexpr uint32_t kNoToken = UINT32_MAX;

struct Token {
  ByteSpan text;  // what it writes
  ByteSpan key;   // what it spells: the text in the vocabulary's case, less the marks that it lacks
  WordId lm_word;    // what a token LM scores for it, or kNoWord
  bool starts_word;  // ends the word before it
  bool separates;    // starts a word and writes nothing
};

// Entries with one spelling are adjacent, and the trie points to the first.
struct Entry {
  WordId lm_word;
  uint32_t homophone_follows;
};

// A model without <unk> gives it -100, which would close the vocabulary, so the search lifts the
// unigram of <unk> to that of a very rare word.
VERBEAM_HD float usable_unigram(const LmView& lm, WordId word) {
  constexpr float kAbsent = -20, kVeryRare = -7;
  const float log10 = lm.unigrams[word].probability;
  return word == kUnknownWord && log10 < kAbsent ? kVeryRare : log10;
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

  VERBEAM_HD Entry entry(uint32_t index) const {
    return entries ? entries[index] : Entry{index, 0};
  }
};

}  // namespace verbeam

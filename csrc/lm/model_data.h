#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/trie_view.h"
#include "lm/lm_view.h"
#include "lm/vocabulary.h"

namespace verbeam {

inline constexpr uint32_t kMaxOrder = 64;
inline constexpr uint64_t kMaxNgramsPerOrder = 2'000'000'000;
// Every weight lies within this of zero, so that no sum or product of weights is NaN.
inline constexpr float kMaxLog10 = 100;

inline bool is_weight(float log10) { return log10 >= -kMaxLog10 && log10 <= kMaxLog10; }

// What a reader of any format gives: flat arrays, and whatever keeps them alive.
struct ModelData {
  std::span<const uint64_t> counts;  // counts[n - 1] n-grams
  std::span<const Weights> unigrams;
  std::span<const Section> sections;
  std::span<const uint32_t> cells;
  WordList words;
  std::span<const TrieNode> trie;
  WordId begin_word = kUnknownWord;
  WordId end_word = kUnknownWord;
  std::shared_ptr<const void> owner;
  std::vector<std::string> warnings;

  LmView view() const {
    return {unigrams.data(), sections.data(),         cells.data(), cells.size(),
            words.size(),    uint32_t(counts.size()), begin_word,   end_word};
  }
};

// A history for LmView::score over words that lie in order just before `end`.
struct WordsBefore {
  const WordId* end;
  WordId pop() { return *--end; }
};

inline uint64_t key_of(std::span<const WordId> ngram) {
  uint64_t key = ngram.back();
  for (size_t i = ngram.size() - 1; i-- > 0;) key = extend_key(key, ngram[i]);
  return key;
}

}  // namespace verbeam

#pragma once

#include <span>
#include <vector>

#include "lm/ngram_tree.h"

namespace verbeam {

// N-grams that arrive in any order. With each one it holds its context and its suffix, which are
// the n-gram without its last word and without its first.
class NgramSet {
 public:
  // `context` and `suffix` are indexes into the level below. Below the unigrams is only the empty
  // n-gram, whose index is 0.
  struct Node {
    uint32_t context, suffix;
    WordId first, last;
  };

  // Every word is a unigram, whose index is its id.
  NgramSet(uint32_t word_count, size_t order);

  size_t order() const { return levels_.size(); }
  std::span<const Node> level(size_t n) const { return levels_[n - 1].nodes; }
  size_t size(size_t n) const { return n == 0 ? 1 : level(n).size(); }
  std::vector<WordId> words(size_t n, uint32_t index) const;

  void add(std::span<const WordId> ngram);
  // Adds the n-gram that is `word` after the given one of the level below, and gives its index.
  uint32_t extend(size_t n, uint32_t context, WordId word);

  // Puts each level in NgramTree's order, after which nothing may be added.
  void sort();

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Level {
    std::vector<Node> nodes;
    std::vector<uint32_t> slots = std::vector<uint32_t>(16, kFree);

    uint32_t& slot_of(uint32_t context, WordId word);
  };

  std::vector<Level> levels_;
};

}  // namespace verbeam

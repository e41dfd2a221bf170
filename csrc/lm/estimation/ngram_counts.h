#pragma once

#include <functional>

#include "lm/estimation/corpus.h"
#include "lm/ngram_tree.h"

namespace verbeam {

// A level of a tree that has no weights yet.
struct CountedLevel : NgramTree::Level {
  std::vector<uint32_t> counts;
  // The index, one level up, of the n-gram without its first word. Unigrams have none.
  std::vector<uint32_t> suffixes;
};

// Every n-gram of the corpus up to `order`. `on_level` runs after each order and may throw.
std::vector<CountedLevel> count_ngrams(const Corpus& corpus, size_t order,
                                       const std::function<void()>& on_level);

}  // namespace verbeam

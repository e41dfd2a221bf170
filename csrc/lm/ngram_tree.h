#pragma once

#include <vector>

#include "base/mapped_file.h"
#include "lm/model_data.h"

namespace verbeam {

// A model that, unlike the hash table, still knows its n-grams' words. Each n-gram is a child of
// its context. Children are in order of word id, and the unigrams are all the words.
struct NgramTree {
  struct Level {
    std::vector<WordId> words;  // the last of each n-gram
    std::vector<Weights> weights;
    std::vector<uint32_t> first_child;  // and one entry for the end; empty at the highest order

    uint32_t size() const { return static_cast<uint32_t>(words.size()); }
    uint32_t child_count(uint32_t index) const {
      return first_child.empty() ? 0 : first_child[index + 1] - first_child[index];
    }
  };

  Vocabulary vocabulary;
  std::vector<Level> levels;  // levels[n - 1] holds the n-grams

  std::vector<uint64_t> counts() const;
  ModelData to_model() const;
  void write_arpa(const ByteSink& sink) const;
};

}  // namespace verbeam

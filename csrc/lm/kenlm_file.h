#pragma once

#include "lm/byte_reader.h"
#include "lm/model_builder.h"

namespace verbeam {

inline constexpr std::string_view kKenlmMagic = "mmap lm ";

// Any layout that KenLM's build_binary writes.
ModelData read_kenlm(std::string_view bytes);

// The rest is shared by the readers of the two families of layout.

struct KenlmHeader {
  enum Layout : uint32_t {
    kProbing,
    kProbingWithRestCosts,
    kTrie,
    kQuantizedTrie,
    kArrayTrie,
    kQuantizedArrayTrie
  };

  Layout layout;
  float probing_multiplier;
  std::vector<uint64_t> counts;
};

// Ids stay KenLM's, because a probing file's keys are made of them. So a word that is listed again
// leaves a placeholder.
struct KenlmWords {
  KenlmWords(std::string_view bytes, uint64_t count);
  ModelBuilder start_model(std::vector<Weights> unigrams, std::span<const uint64_t> counts) const;

  Vocabulary vocabulary;
  std::vector<WordId> first_ids;  // of each entry's word
};

ModelData read_kenlm_probing(const KenlmHeader& header, ByteReader file);
ModelData read_kenlm_trie(const KenlmHeader& header, ByteReader file);

}  // namespace verbeam

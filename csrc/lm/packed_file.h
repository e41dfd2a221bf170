#pragma once

#include "base/byte_streams.h"
#include "lm/ngram_tree.h"

namespace verbeam {

// The small, lossy format of the embedded model. It has to be expanded on every load.
inline constexpr std::string_view kPackedMagic{"verbeam lmz\0", 12};

ModelData read_packed(std::string_view bytes);
// Visits the n-grams above the unigrams.
void list_packed(std::string_view bytes,
                 const std::function<void(std::span<const WordId> ngram)>& visit);

// Weights must not be positive, as is so of Kneser-Ney models.
void write_packed(const NgramTree& tree, const ByteSink& sink);

}  // namespace verbeam

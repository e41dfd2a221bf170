#pragma once

#include <functional>

#include "lm/language_model.h"

namespace verbeam {

using NgramVisitor = std::function<void(std::span<const WordId> ngram)>;

// Visits the n-grams above the unigrams, whose words a loaded model no longer knows. It may leave
// out those that are only the context of another. `file` gives the bytes that the model was loaded
// from, and is null if they cannot be had again.
void list_ngrams(const LanguageModel& model, const ByteSource& file, int threads,
                 const NgramVisitor& visit);

}  // namespace verbeam

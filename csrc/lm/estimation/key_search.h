#pragma once

#include "lm/estimation/ngram_set.h"
#include "lm/language_model.h"

namespace verbeam {

// Finds the words of a model's n-grams, of which its table holds only hashes, by trying the words
// that could join each context. The time grows with the square of the vocabulary, so a model that
// would take more than some minutes is rejected.
NgramSet search_keys(const LanguageModel& model, int threads);

}  // namespace verbeam

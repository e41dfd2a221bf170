#pragma once

#include <memory>

#include "lm/estimation/corpus.h"
#include "lm/estimation/ngram_set.h"
#include "lm/language_model.h"

namespace verbeam {

// Interpolates back-off models into one, which has all their words and n-grams. Each n-gram gets
// the weighted mean of the models' probabilities, and back-offs make each context sum to one.
//
// - A model gives nothing to a word that it lacks, and backs off from a context with one.
// - Only the model with the most words predicts <unk>. A small model's <unk> stands for words that
//   the others know, and would make any misspelling cheap.
// - Each model's probabilities after a context are first scaled to sum to one.
// - A model in capitals is put in lower case, unless all are in capitals.
class Mixture {
 public:
  explicit Mixture(std::vector<std::shared_ptr<const LanguageModel>> models);

  // The weights under which the text is likeliest. Words that no model has are passed over.
  std::vector<double> fit(const Corpus& text) const;

  // Must be called for each model before mix(). See list_ngrams().
  void add_ngrams(size_t model, const ByteSource& file, int threads);

  // The weights are positive and sum to one. No n-grams may be added afterwards.
  NgramTree mix(std::span<const double> weights);

 private:
  struct Component {
    std::shared_ptr<const LanguageModel> model;
    std::vector<WordId> mixed_ids;  // by its own ids
    std::vector<WordId> own_ids;    // by the mixture's; kNoWord for a word that it lacks
    bool predicts_unknown = false;

    bool predicts(WordId mixed_id) const;
  };
  using Probabilities = std::vector<std::vector<double>>;  // by order from 0, and by n-gram

  void join_vocabularies();
  void add_probabilities(const Component& component, double weight, Probabilities& mixed) const;

  std::vector<Component> components_;
  Vocabulary vocabulary_;
  NgramSet ngrams_{0, 1};
};

}  // namespace verbeam

#pragma once

#include <functional>
#include <optional>

#include "lm/estimation/corpus.h"
#include "lm/ngram_tree.h"

namespace verbeam {

struct EstimationSettings {
  // One entry for each order: n-grams seen this often or less are pruned. They must not descend.
  std::vector<uint32_t> thresholds;
  // N-grams with other words than these, or than the commonest `max_words` of them, are pruned.
  std::optional<std::vector<std::string>> allowed_words;
  uint64_t max_words = UINT64_MAX;
};

// Interpolated modified Kneser-Ney (Chen and Goodman, 1998). As in KenLM's lmplz, the counts of
// pruned n-grams go to their context's back-off. `on_step` runs twice for each order and may throw.
NgramTree estimate_kneser_ney(Corpus corpus, const EstimationSettings& settings,
                              const std::function<void()>& on_step);

}  // namespace verbeam

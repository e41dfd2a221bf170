// What a boosted phrase earns. docs/boosting.md gives the same rules in words.
#pragma once

#include <string_view>

#include "biasing/rarity.h"
#include "lexicon/word_scores.h"

namespace verbeam {

// For the phrases of one list, in nats.
class Gains {
 public:
  Gains(const WordScores& scores, const Rarity& rarity, size_t phrase_count);

  // Negative for a negative weight.
  float of(std::string_view key, float weight) const;
  // How far below the usual token margin a phrase with that gain may reach.
  float reach(float gain, float weight) const;

 private:
  float at_weight_one(std::string_view key) const;

  const Rarity& rarity_;
  float lift_per_decade_;
  float decades_;  // by which the list is longer than a short one
};

}  // namespace verbeam

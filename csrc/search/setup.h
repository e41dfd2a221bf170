#pragma once

#include "scorer/scorer.h"
#include "search/rules.h"
#include "search/settings.h"

namespace verbeam {

// What a search runs on: the tables, and the objects that own them.
struct Setup {
  Rules rules;
  const Lexicon* lexicon;
  const Boost* boost;  // null unless rules.boost is active
};

ScorerWeights weights_of(const Settings& settings);

// For the best text, without a boost.
Rules rules_for(const Scorer& scorer, const Settings& settings);

// For one search. Rejects an `nbest` out of range.
Setup setup_for(const Scorer& scorer, const Rules& rules, const Boost* boost, size_t nbest);

}  // namespace verbeam

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "biasing/phrase_file.h"
#include "lexicon/search_tables.h"
#include "scorer/scorer.h"

namespace verbeam {

// A user's phrases, compiled for one scorer.
struct BoostList {
  // The scorer must have these tables' lexicon.
  BoostList(const Scorer& scorer, const SearchTables& tables, std::span<const Phrase> phrases);

  // Names the phrases that were left out. Empty if there are none.
  std::string warning() const;

  std::shared_ptr<Boost> boost;
  std::vector<std::string> unspellable;
};

}  // namespace verbeam

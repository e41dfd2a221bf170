#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "text/format/formatter.h"
#include "text/tagger/tagger.h"

namespace verbeam::formatting {

// In log10, for each of kSearchMarks. A mark costs a path one more probability, so without these
// the search would use few.
inline constexpr double kUsualBonuses[kSearchMarks.size()] = {0.6, 0.9, 0.3, 0, 0};
inline constexpr double kUsualBeam = 1.8;

// By the names in docs/house-style.md.
struct HouseStyle {
  bool dictation = false, fillers = true;
  ReplacementList replacements;
  std::string locale{text::kDefaultLocale};
  // An n-gram model of spoken words. Called only to take dictation or to drop fillers.
  std::function<std::shared_ptr<const LanguageModel>()> words_lm;
};

// By the names in docs/formatting.md.
struct FormatterOptions {
  // Called only if some part of the work needs a tagger.
  std::function<Tagger()> model;
  // If set, this writes the numbers where `model` has no head for them.
  std::function<Tagger()> numbers_model;
  bool itn = true, punctuation = true, casing = true, check = true;
  std::shared_ptr<const LanguageModel> punctuation_lm;
  std::map<std::string, double> mark_bonuses;  // in place of the usual ones
  double beam = kUsualBeam;
  std::optional<int> threads;
  HouseStyle style;
};

struct AssembledFormatter {
  std::shared_ptr<const Formatter> formatter;
  int threads;
  std::string warning;  // for the user, unless it is empty
};

// Checks the options and loads what they need. What no model has a head for is left undone.
AssembledFormatter assemble(const FormatterOptions& options);

}  // namespace verbeam::formatting

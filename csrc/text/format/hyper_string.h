#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "lm/language_model.h"
#include "lm/vocabulary.h"
#include "text/format/mark_lattice.h"
#include "text/format/passage.h"

namespace verbeam::formatting {

struct HyperStringSettings {
  std::array<float, kSearchMarks.size()> bonuses;  // log10, for each use of a mark
  float beam;                                      // log10 below the best path
};

// Finds the marks and casings that an n-gram model of punctuated text likes best.
class HyperString {
 public:
  HyperString(std::shared_ptr<const LanguageModel> model, HyperStringSettings settings);

  // Sets the words' marks and, with `casing`, their text. Unless `open_ended`, the last word
  // ends a sentence.
  void search(Passage& passage, bool casing, bool open_ended) const;

 private:
  // The model's casings of one word, commonest first.
  std::span<const WordId> casings(std::string_view key) const;
  void prefetch_unmarked(std::span<const std::span<const WordId>> choices) const;

  std::shared_ptr<const LanguageModel> model_;
  HyperStringSettings settings_;
  std::array<WordId, kSearchMarks.size()> marks_;  // kUnknownWord if the model lacks one
  std::vector<MarkBigrams> bigrams_;               // by word id
  Vocabulary keys_;
  std::vector<uint32_t> starts_;  // by the id in `keys_`, into `casings_`
  std::vector<WordId> casings_;
};

}  // namespace verbeam::formatting

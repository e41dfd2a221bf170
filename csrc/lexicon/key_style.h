#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace verbeam {

enum class Case : uint8_t { kMixed, kLower, kUpper };

// The case that leaves the texts as they are; lower if either does.
Case case_of(std::span<const std::string_view> texts);
std::string in_case(std::string_view text, Case letter_case);

// A listed spelling in place of the word that a model with capitals wrote. One in lower case says
// nothing of capitals, so the model's stay.
std::string with_capitals_of(std::string_view written, std::string_view spelling);

// The punctuation in the texts, less that which is part of words. Sorted.
std::u32string marks_in(std::span<const std::string_view> texts);

// Brings tokens, lexicon, language model and boosted phrases to one spelling: the vocabulary's.
struct KeyStyle {
  Case letter_case = Case::kLower;
  std::u32string marks = {};  // those that its words hold
  // A token in capitals cannot tell whether its sigma ends a word, so keys may have only one kind.
  bool one_sigma = false;

  // The text in that case, and without other marks.
  std::string key(std::string_view text) const;
  std::string with_sigmas(std::string text) const;
};

}  // namespace verbeam

#pragma once

#include <set>
#include <string>
#include <string_view>

#include "text/readings/normalizer.h"

namespace verbeam::text {

// Finds interjections in written text, where case and neighbours still tell "er" from "the ER".
class InterjectionFilter {
 public:
  using Words = std::set<std::string, std::less<>>;

  // The words are in lower case.
  InterjectionFilter(const Normalizer& normalizer, Words words)
      : normalizer_(normalizer), words_(std::move(words)) {}

  // The text with a semicolon in place of each, so that what stood on either side stays apart.
  std::string blanked(std::string_view text) const;

 private:
  bool is_name(const Tokens& tokens, int at, bool after_word) const;

  const Normalizer& normalizer_;
  Words words_;
};

}  // namespace verbeam::text

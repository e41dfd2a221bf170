#pragma once

#include <string_view>

namespace verbeam::formatting {
class Grammar;
}

namespace verbeam::text {

// All that the text library knows of one language. Only that language's folder names its words.
class Language {
 public:
  virtual ~Language() = default;

  // From spoken words to the ways to write them.
  virtual const formatting::Grammar& grammar() const = 0;
};

// The language of a tag such as "en" or "en_GB", or null if the library has none.
const Language* find_language(std::string_view tag);

}  // namespace verbeam::text

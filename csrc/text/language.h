#pragma once

#include <string_view>

namespace verbeam::formatting {
class Conventions;
class Grammar;
}  // namespace verbeam::formatting

namespace verbeam::text {

class Normalizer;

// All that the text library knows of one language. Only that language's folder names its words.
class Language {
 public:
  virtual ~Language() = default;

  // From spoken words to the ways to write them.
  virtual const formatting::Grammar& grammar() const = 0;
  // For a house style. Rejects a locale that it does not know.
  virtual const formatting::Conventions& conventions(std::string_view locale) const = 0;
  // From written text to the ways to say it.
  virtual const Normalizer& normalizer() const = 0;
  // The place of a word, from 1, among the commonest that are written in lower case; else 0.
  virtual size_t rank_of(std::string_view word) const = 0;
};

// What a text is taken to be in, unless the user says.
inline constexpr std::string_view kDefaultLanguage = "en", kDefaultLocale = "en-US";

// The language of a tag such as "en" or "en_GB", or null if the library has none.
const Language* find_language(std::string_view tag);

}  // namespace verbeam::text

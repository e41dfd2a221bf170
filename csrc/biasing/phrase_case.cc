#include "biasing/phrase_case.h"

#include <algorithm>

#include "base/unicode.h"
#include "base/utf8.h"
#include "biasing/phrase_limits.h"

namespace verbeam {
namespace {

bool is_capital(char32_t c) { return unicode::to_lower(c) != c; }

bool has_lower_case(std::string_view text) {
  while (!text.empty()) {
    if (const char32_t c = utf8::pop(text); unicode::to_upper(c) != c) return true;
  }
  return false;
}

size_t capitals_in(std::string_view text) {
  size_t count = 0;
  while (!text.empty()) count += is_capital(utf8::pop(text));
  return count;
}

}  // namespace

bool is_all_in_capitals(std::span<const Phrase> phrases) {
  const auto outgrows_acronym = [](const Phrase& phrase) {
    return phrase.spoken.empty() && capitals_in(phrase.text) > kLongestAcronym;
  };
  return std::ranges::none_of(phrases, has_lower_case, &Phrase::text) &&
         std::ranges::any_of(phrases, outgrows_acronym);
}

bool hides_ordinary_word(std::string_view phrase, const Rarity& rarity) {
  if (capitals_in(phrase) == 0 || phrase.find(' ') != phrase.npos) return false;
  const std::string word = unicode::lower(phrase);
  // A name keeps its capital unless the plain word is the likelier of the two.
  if (has_lower_case(phrase)) return rarity.log10_in_language(word) >= kOrdinaryLog10;
  return rarity.is_ordinary(word);
}

bool is_word_or_name(std::string_view phrase, const Rarity& rarity) {
  if (capitals_in(phrase) != 1 || phrase.find(' ') != phrase.npos) return false;
  const std::string word = unicode::lower(phrase);
  return phrase == unicode::capitalized(word) && rarity.is_ordinary(word);
}

std::string without_capitals(const SearchTables& tables, std::string_view phrase,
                             std::string_view key) {
  const std::string lower_key = unicode::lower(key);
  if (unicode::lower(phrase) == lower_key) return {};
  const std::string said = ' ' + unicode::unaccented(lower_key) + ' ';
  std::string text;
  for (const std::string_view word : unicode::words_in(phrase)) {
    const std::string lower = unicode::lower(word);
    std::u32string bare = utf8::decode(unicode::unaccented(lower));
    // Marks inside a word are either dropped or heard as a gap, so its first part decides.
    bare.erase(std::ranges::find_if_not(bare, unicode::is_letter), bare.end());
    const bool by_letters = said.find(' ' + utf8::encode(bare)) != said.npos;
    const bool by_lexicon =
        std::ranges::any_of(tables.irregular_keys(word),
                            [&](const auto& sounds) { return key.find(sounds) != key.npos; });
    // An ampersand joins initials, even where they read as a word: "AT&T".
    const bool as_word =
        bare.size() > 1 && word.find('&') == word.npos && (by_letters || by_lexicon);
    text.append(text.empty() ? "" : " ").append(as_word ? lower : word);
  }
  return text;
}

}  // namespace verbeam

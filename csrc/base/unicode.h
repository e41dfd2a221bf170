#pragma once

#include <string>
#include <string_view>
#include <vector>

// The few Unicode operations that the core needs, on UTF-8. They follow Python's str methods, and
// depend on no locale.
namespace verbeam::unicode {

bool is_listed_space(char32_t c);
inline bool is_space(char32_t c) { return (c <= ' ' || c > '~') && is_listed_space(c); }
bool is_letter(char32_t c);
bool is_punctuation(char32_t c);

// A class for cutting text into tokens, of a character past ASCII. All that stands inside words
// counts as a letter, vowel signs and joiners too, and controls of layout count as spaces.
enum class BroadClass { kLetter, kSpace, kPunctuation, kSymbol };
BroadClass broad_class(char32_t c);

// Where a character changes to several, these give the first.
char32_t to_lower(char32_t c);
char32_t to_upper(char32_t c);

std::string lower(std::string_view text);
std::string upper(std::string_view text);
// In lower case, but for the first character, or for the first of each run of letters.
std::string capitalized(std::string_view text);
std::string titled(std::string_view text);

// The normal form NFC.
std::string composed(std::string_view text);
// The normal form NFD, less the accents of Latin, Greek and Cyrillic.
std::string unaccented(std::string_view text);

std::string_view trimmed(std::string_view text);
// The runs of characters between white space.
std::vector<std::string_view> words_in(std::string_view text);
// Those words, parted by single spaces.
std::string squeezed(std::string_view text);

}  // namespace verbeam::unicode

#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

// Tells the scripts that have no spaces: Chinese, Japanese, Thai and the like.
namespace verbeam {

enum class Script : uint8_t { kSpaced, kHan, kKana, kAlphabet, kWideMark };

Script script_of(char32_t c);
// The first and last character of each of the script's ranges.
std::vector<std::pair<char32_t, char32_t>> ranges_of(Script script);

// Whether no word can start with the character, or end with it.
bool binds_to_previous(char32_t c);
bool binds_to_next(char32_t c);

// The text may be a piece that holds part of a character. An empty one gives 0.
char32_t first_character(std::string_view text);
char32_t last_character(std::string_view text);

inline Script first_script(std::string_view text) { return script_of(first_character(text)); }
inline Script last_script(std::string_view text) { return script_of(last_character(text)); }

// Whether two words would run together without a space.
inline bool needs_space(std::string_view before, std::string_view after) {
  return last_script(before) == Script::kSpaced && first_script(after) == Script::kSpaced;
}

// Whether a space is usual between two words, where nothing else tells.
inline bool takes_space(std::string_view before, std::string_view after) {
  return last_script(before) == Script::kSpaced || first_script(after) == Script::kSpaced;
}

}  // namespace verbeam

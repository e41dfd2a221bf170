#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lexicon/lexicon_view.h"

// Where words may part in the scripts that have no spaces: Chinese, Japanese, Thai and the like.
namespace verbeam {

enum class Script : uint8_t { kSpaced, kHan, kKana, kAlphabet, kWideMark };

// Of a text's first or last character. The text may be a piece that holds part of one.
Script first_script(std::string_view text);
Script last_script(std::string_view text);
// The first and last character of each of the script's ranges.
std::vector<std::pair<char32_t, char32_t>> ranges_of(Script script);

Edge edge_before(std::string_view text);
Edge edge_after(std::string_view text);

// The text, cut wherever a word may end with no space after it. Marks go with what they follow.
std::vector<std::string_view> unspaced_parts(std::string_view text);

// Whether a space belongs between two words, where nothing else tells.
inline bool takes_space(std::string_view before, std::string_view after) {
  return last_script(before) == Script::kSpaced && first_script(after) == Script::kSpaced;
}

}  // namespace verbeam

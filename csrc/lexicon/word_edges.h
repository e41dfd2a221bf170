#pragma once

#include <string_view>
#include <vector>

#include "lexicon/lexicon_view.h"

// Where words may part in the scripts that have no spaces: Chinese, Japanese, Thai and the like.
namespace verbeam {

Edge edge_before(std::string_view text);
Edge edge_after(std::string_view text);

// The text, cut wherever a word may end with no space after it. Marks go with what they follow.
std::vector<std::string_view> unspaced_parts(std::string_view text);

}  // namespace verbeam

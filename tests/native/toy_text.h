#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/format/assembly.h"

namespace verbeam::testing {

// A spoken word, and what a tagger makes of it.
struct ScriptRow {
  std::string_view word;
  uint8_t semiotic_class, second_class, letter_case, mark;
  std::vector<std::string_view> tags;  // best first; at least one
};

// A row is a line of tab-separated cells: the word, four digits for the four numbers, and the tags.
// Any text is some script. The result points into `text`.
std::vector<ScriptRow> parse_script(std::string_view text);
std::string spoken_text(const std::vector<ScriptRow>& script);

// A formatter whose network follows the script, and keeps the words that are not in it.
std::shared_ptr<const formatting::Formatter> scripted_formatter(
    const std::vector<ScriptRow>& script, formatting::FormatterOptions options = {});

}  // namespace verbeam::testing

#pragma once

#include <string_view>

#include "lm/vocabulary.h"

namespace verbeam {

// Only these part words: NeMo's token LMs use Unicode spaces as words.
inline bool is_separator(char byte) {
  return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

// Takes the first field off `line`. Empty if there is none.
inline std::string_view take_field(std::string_view& line) {
  const char *begin = line.data(), *line_end = begin + line.size();
  while (begin < line_end && is_separator(*begin)) ++begin;
  const char* end = begin;
  while (end < line_end && !is_separator(*end)) ++end;
  line = {end, line_end};
  return {begin, end};
}

// The same for a word, of which KenLM takes <UNK> for <unk>.
inline std::string_view take_word(std::string_view& line) {
  const std::string_view word = take_field(line);
  return word == "<UNK>" ? kUnknownText : word;
}

}  // namespace verbeam

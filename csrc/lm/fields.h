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
  // Skips to the first byte up to the space, eight at a time, which spares a mispredicted branch.
  for (constexpr uint64_t kOnes = 0x0101010101010101; line_end - end >= 8; end += 8) {
    const auto bytes = load<uint64_t>(end);
    if (const uint64_t low = (bytes - kOnes * (' ' + 1)) & ~bytes & kOnes * 0x80) {
      end += std::countr_zero(low) / 8;
      break;
    }
  }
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

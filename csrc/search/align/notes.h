#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace verbeam::align {

// What a word of a script looks like. Only the speech can tell whether a note is read out.
enum class Note : uint8_t {
  kNone,
  kDirection,  // "[00:31]", "(laughs)"
  kLabel,      // "DR. LEE:" or "Speaker 2:" at the start of a line
};

inline bool has_line_break(std::string_view space) {
  return space != " " && space.find_first_of("\r\n") != space.npos;
}

// One for each of the text's words.
std::vector<Note> notes_in(std::string_view text, std::span<const std::string_view> words);

}  // namespace verbeam::align

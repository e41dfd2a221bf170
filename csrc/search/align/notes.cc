#include "search/align/notes.h"

#include <algorithm>

#include "base/unicode.h"
#include "base/unspaced.h"

namespace verbeam::align {
namespace {

constexpr size_t kMostBytes = 200, kMostLabelWords = 3;
// Captions have these where the speaker changes.
constexpr std::string_view kDashes = "->–—";

bool starts_with_letter(std::string_view text) { return unicode::is_letter(first_character(text)); }

// These give the bytes that a note takes at the start of the text, or 0.
size_t direction_length(std::string_view text) {
  if (text.starts_with('[')) return text.find(']') + 1;
  return text.starts_with('(') && starts_with_letter(text.substr(1)) ? text.find(')') + 1 : 0;
}

size_t label_length(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.find(':') == line.npos || !starts_with_letter(line)) return 0;
  for (size_t count = 0; const std::string_view word : unicode::words_in(line)) {
    if (++count <= kMostLabelWords && word.ends_with(':')) return word.end() - text.begin();
  }
  return 0;
}

}  // namespace

std::vector<Note> notes_in(std::string_view text, std::span<const std::string_view> words) {
  std::vector<Note> notes;
  notes.reserve(words.size());
  bool starts_line = true;
  Note note = Note::kNone;
  for (size_t end = 0, note_end = 0; const std::string_view word : words) {
    size_t begin = word.data() - text.data();
    starts_line |= has_line_break(text.substr(end, begin - end));
    end = begin + word.size();
    if (starts_line) begin += std::min(word.find_first_not_of(kDashes), word.size());
    if (begin >= note_end) {
      const std::string_view rest = text.substr(begin, kMostBytes);
      const size_t label = starts_line ? label_length(rest) : 0;
      note = label ? Note::kLabel : Note::kDirection;
      note_end = begin + (label ? label : direction_length(rest));
    }
    // A mark may follow a note, as in "[sic],".
    const bool inside = begin < note_end && end <= note_end + 1;
    notes.push_back(inside ? note : Note::kNone);
    starts_line &= begin == end || notes.back() == Note::kDirection;
  }
  return notes;
}

}  // namespace verbeam::align

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "search/align/speller.h"
#include "text/readings/normalizer.h"

namespace verbeam::align {

// What is placed or left out as a whole: a word, or a part of one in a script without spaces.
struct Unit {
  enum Kind : uint8_t {
    kPlain,  // a word that is spelled by its own letters, with any marks around it
    kOther,
    kMute,  // marks alone
    kUnspellable,
  };

  uint32_t text_begin, text_end;
  uint32_t letters_begin;
  Kind kind;
  bool continues;  // the word of the unit before
  bool runs_on;    // no token need part it from the unit before
  bool has_digits;
  bool is_note;      // it looks like a speaker's label or a stage direction
  bool after_break;  // it starts a line or a sentence
};

// The text that is to be aligned, which must outlive this.
struct Manuscript {
  Manuscript(std::string_view written, const Speller& speller, const text::Normalizer& normalizer);

  uint32_t size() const { return static_cast<uint32_t>(units.size() - 1); }
  std::string_view text_of(uint32_t unit) const {
    return text.substr(units[unit].text_begin, units[unit].text_end - units[unit].text_begin);
  }
  std::string_view letters_of(uint32_t begin, uint32_t end) const {
    return {letters.data() + units[begin].letters_begin, letters.data() + units[end].letters_begin};
  }

  std::string_view text;
  std::vector<Unit> units;  // and one more, which marks the end
  std::string letters;      // of the likeliest way to say each unit, with no spaces
};

// Leaves out the bytes that say only which alphabet a letter is in, so that a byte of any text
// tells about as much as an English letter.
inline void append_letters(std::string& letters, std::string_view spelling) {
  for (const uint8_t byte : spelling) {
    if (byte < 0xC0 || byte > 0xE1) letters += static_cast<char>(byte);
  }
}

}  // namespace verbeam::align

#pragma once

#include <string>
#include <string_view>

// Tokens and LM words may hold bytes that are not UTF-8. Such a byte reads as the lone surrogate
// U+DC00 + byte and is written back as itself, as with Python's "surrogateescape".
namespace verbeam::utf8 {

char32_t pop_multibyte(std::string_view& text);
void append_multibyte(std::string& text, char32_t c);

// Takes the first character off a text that is not empty.
inline char32_t pop(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead >= 0x80) return pop_multibyte(text);
  text.remove_prefix(1);
  return lead;
}

inline void append(std::string& text, char32_t c) {
  c < 0x80 ? text.push_back(static_cast<char>(c)) : append_multibyte(text, c);
}

// Writes up to four bytes and moves `out` past them.
inline void write(char32_t c, char*& out) {
  if (c < 0x80) {
    *out++ = static_cast<char>(c);
    return;
  }
  const int rest = 1 + (c > 0x7FF) + (c > 0xFFFF);
  *out++ = static_cast<char>(0xFF80 >> rest | c >> 6 * rest);
  for (int i = rest - 1; i >= 0; --i) *out++ = static_cast<char>(0x80 | (c >> 6 * i & 0x3F));
}

inline bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// The bytes in a character that starts with this one; 1 for a continuation.
inline size_t length_from_lead(char byte) {
  const auto lead = static_cast<unsigned char>(byte);
  return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Where files were joined with `cat`, any line may start with one.
inline std::string_view without_byte_order_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Takes the last character off a text that is not empty.
char32_t pop_back(std::string_view& text);
size_t count_characters(std::string_view text);

std::u32string decode(std::string_view text);
std::string encode(std::u32string_view characters);

// The length of the longest start of `text` that is valid.
size_t valid_length(std::string_view text);
inline bool is_valid(std::string_view text) { return valid_length(text) == text.size(); }

// Appends `text`, with U+FFFD for each broken sequence.
void append_repaired(std::string& out, std::string_view text);

}  // namespace verbeam::utf8

#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// Classes and case of single bytes, in any locale. No byte of a longer character is in any class.
namespace verbeam {

inline bool is_ascii(char c) { return (c & 0x80) == 0; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_ascii_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_ascii_letter(char c) { return is_ascii_lower(static_cast<char>(c | 32)); }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

inline char ascii_lower(char c) { return is_ascii_upper(c) ? static_cast<char>(c + 32) : c; }

inline std::string ascii_lowered(std::string text) {
  for (char& c : text) c = ascii_lower(c);
  return text;
}

}  // namespace verbeam

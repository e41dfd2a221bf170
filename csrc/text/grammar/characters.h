#pragma once

#include <algorithm>
#include <string_view>

namespace verbeam::formatting {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

}  // namespace verbeam::formatting

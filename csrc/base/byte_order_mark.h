#pragma once

#include <string_view>

namespace verbeam {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Where files were joined with `cat`, any line may start with one.
inline std::string_view without_byte_order_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace verbeam

#pragma once

#include <algorithm>
#include <string_view>

namespace verbeam {

// Returns what precedes the first `separator`, and takes it and the separator off `text`.
inline std::string_view pop_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

}  // namespace verbeam

#pragma once

#include <sstream>
#include <stdexcept>

namespace verbeam {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// Rejects the caller's input. Python sees a ValueError.
template <class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void reject(const Parts&... parts) {
  throw std::invalid_argument(concatenate(parts...));
}

}  // namespace verbeam

#pragma once

#include <sstream>
#include <stdexcept>

namespace verbeam {

// Rejects the caller's input. Python sees a ValueError.
template <class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void reject(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

}  // namespace verbeam

#pragma once

#include <algorithm>
#include <string_view>

#include "biasing/boost_view.h"

namespace verbeam {

inline constexpr size_t kMaxPhraseBytes = 1000;
inline constexpr size_t kLongestAcronym = 5;

inline bool is_too_long(std::string_view key) {
  return key.size() > kMaxPhraseBytes || std::ranges::count(key, ' ') >= kMaxPhraseWords;
}

}  // namespace verbeam

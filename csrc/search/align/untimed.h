#pragma once

#include <cstdint>

namespace verbeam {

// Both frames of a Word that was not spoken.
inline constexpr uint32_t kUntimed = UINT32_MAX;

}  // namespace verbeam

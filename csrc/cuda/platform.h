#pragma once

#include <cstdint>

namespace verbeam::cuda {

// The emulators are for tests.
enum class Platform : uint8_t { kGpu, kEmulator, kCrampedEmulator };

}  // namespace verbeam::cuda

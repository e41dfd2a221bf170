#pragma once

namespace verbeam::cuda {

// The byte that fills the emulator's unwritten memory.
inline constexpr int kJunk = 0xa5;

}  // namespace verbeam::cuda

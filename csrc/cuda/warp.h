// A kernel is a function of a Warp, and its warps are independent. gpu_warp.h and
// emulator/emulated_warp.h each define a Warp, so one source runs on a GPU and on the host. All 32
// lanes must make each of a Warp's collective calls, and each is also a barrier for memory.
#pragma once

#include <cstdint>

#include "base/host_device.h"

#ifdef __CUDACC__
#define VERBEAM_KERNEL __device__ __forceinline__
#define VERBEAM_UNROLL _Pragma("unroll")
#else
#define VERBEAM_KERNEL inline
#define VERBEAM_UNROLL
#endif

namespace verbeam::cuda {

inline constexpr uint32_t kLanes = 32;

}  // namespace verbeam::cuda

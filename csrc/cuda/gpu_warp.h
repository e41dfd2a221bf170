// For nvcc alone.
#pragma once

#include <cuda_runtime.h>

#include "cuda/warp.h"

namespace verbeam::cuda {

struct GpuWarp {
  static constexpr uint32_t kAll = 0xffffffff;
  const uint32_t lane = threadIdx.x % kLanes;

  // The other collectives start with it, since CUDA's own do not order memory.
  VERBEAM_KERNEL void sync() const { __syncwarp(); }

  // The host sees all lanes' earlier writes before it sees any later one.
  VERBEAM_KERNEL void sync_with_host() const {
    sync();
    __threadfence_system();
    sync();
  }

  VERBEAM_KERNEL uint32_t ballot(bool vote) const {
    sync();
    return __ballot_sync(kAll, vote);
  }

  // A bit for each lane with the same key.
  VERBEAM_KERNEL uint32_t match(uint64_t key) const {
    sync();
    return __match_any_sync(kAll, key);
  }

  template <class T>
  VERBEAM_KERNEL T broadcast(T value, uint32_t from_lane) const {
    sync();
    return __shfl_sync(kAll, value, static_cast<int>(from_lane));
  }

  template <class T>
  VERBEAM_KERNEL T max(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_max_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return larger(a, b); });
  }

  template <class T>
  VERBEAM_KERNEL T min(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_min_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return smaller(a, b); });
  }

  template <class T>
  VERBEAM_KERNEL T sum(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_add_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return a + b; });
  }

  // Atomic. Each returns the value before.
  VERBEAM_KERNEL static uint32_t add(uint32_t& total, uint32_t term) {
    return atomicAdd(&total, term);
  }
  VERBEAM_KERNEL static uint64_t add(uint64_t& total, uint64_t term) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(&total), term);
  }
  VERBEAM_KERNEL static uint32_t compare_and_swap(uint32_t& cell, uint32_t expected,
                                                  uint32_t value) {
    return atomicCAS(&cell, expected, value);
  }

  // The compiler cannot tell where a pointer that was read from memory leads.
  template <class T>
  VERBEAM_KERNEL static T* in_global(T* pointer) {
    __builtin_assume(__isGlobal(pointer));
    return pointer;
  }

  VERBEAM_KERNEL static uint32_t count_bits(uint32_t bits) { return __popc(bits); }
  VERBEAM_KERNEL static uint32_t lowest_bit(uint32_t bits) { return __ffs(bits) - 1; }

 private:
  template <class T, class Combine>
  VERBEAM_KERNEL static T reduce(T value, Combine combine) {
    VERBEAM_UNROLL
    for (int span = 1; span < 32; span *= 2) {
      value = combine(value, __shfl_xor_sync(kAll, value, span));
    }
    return value;
  }
};

}  // namespace verbeam::cuda

#pragma once

// Marks a function that the CPU and the GPU both run.
#ifdef __CUDACC__
#define VERBEAM_HD __host__ __device__ __forceinline__
#else
#define VERBEAM_HD inline __attribute__((always_inline))
#endif

namespace verbeam {

VERBEAM_HD void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.L1 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
#endif
}

// std::min and std::max are not device functions.
template <class T>
VERBEAM_HD T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
VERBEAM_HD T larger(T a, T b) {
  return a < b ? b : a;
}

}  // namespace verbeam

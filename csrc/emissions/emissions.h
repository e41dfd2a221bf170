#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "base/host_device.h"

#if defined(__F16C__) && !defined(__CUDACC__)
#include <immintrin.h>
#endif

namespace verbeam {

enum class DType : uint8_t { kFloat32, kFloat16, kBFloat16 };

VERBEAM_HD int size_of(DType dtype) { return dtype == DType::kFloat32 ? 4 : 2; }

inline constexpr int kHost = -1;

// A borrowed [frames, tokens] matrix of log-probabilities or logits.
struct Emissions {
  const char* data = nullptr;
  size_t frames = 0;
  size_t tokens = 0;
  ptrdiff_t frame_stride = 0;  // in bytes
  ptrdiff_t token_stride = 0;
  DType dtype = DType::kFloat32;
  int device = kHost;    // or a CUDA device's number
  uintptr_t stream = 0;  // there, the cudaStream_t on which they become ready

  VERBEAM_HD const char* row(size_t frame) const {
    return data + static_cast<ptrdiff_t>(frame) * frame_stride;
  }
};

VERBEAM_HD float float_from_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

VERBEAM_HD float half_to_float(uint16_t half) {
#if defined(__CUDA_ARCH__)
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
  return value;
#elif defined(__F16C__) && !defined(__CUDACC__)
  return _cvtsh_ss(half);
#else
  const uint32_t magnitude = half & 0x7fffu;
  const uint32_t rebias = magnitude >= 0x7c00u ? 224u : 112u;
  const float value = magnitude < 0x400u ? static_cast<float>(magnitude) * 0x1p-24f
                                         : float_from_bits((magnitude << 13) + (rebias << 23));
  return half & 0x8000u ? -value : value;
#endif
}

// The value whose encoding is the low size_of(dtype) bytes of `bits`.
VERBEAM_HD float decode_value(uint32_t bits, DType dtype) {
  if (dtype == DType::kFloat16) return half_to_float(static_cast<uint16_t>(bits));
  return float_from_bits(dtype == DType::kBFloat16 ? bits << 16 : bits);
}

inline float value_at(const Emissions& emissions, size_t frame, size_t token) {
  uint32_t bits = 0;
  memcpy(&bits, emissions.row(frame) + static_cast<ptrdiff_t>(token) * emissions.token_stride,
         size_of(emissions.dtype));
  return decode_value(bits, emissions.dtype);
}

}  // namespace verbeam

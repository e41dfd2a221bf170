#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define VERBEAM_INLINE inline __attribute__((always_inline))

// All that differs between instruction sets, chosen by the flags of the file that includes this.
// Nothing here or in arithmetic.h may have external linkage, or the linker could mix them up.
namespace verbeam::formatting {
namespace {

// kTallest is the most rows whose sums, four vectors each, stay in registers.
#if defined(__AVX512VNNI__)
constexpr size_t kLanes = 16, kTallest = 6;
#elif defined(__AVXVNNI__)
constexpr size_t kLanes = 8, kTallest = 3;
#elif defined(__AVX2__)
constexpr size_t kLanes = 8, kTallest = 2;
#elif defined(__aarch64__)
constexpr size_t kLanes = 4, kTallest = 4;
#else
constexpr size_t kLanes = 4, kTallest = 2;
#endif

// What `dot` expects to have been added to each byte of `in`.
#if defined(__AVX512VNNI__) || defined(__AVXVNNI__)
constexpr int kOffset = 128;
#else
constexpr int kOffset = 0;
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Bytes = uint8_t __attribute__((vector_size(kLanes)));

// Adds to each lane the four products of its bytes. No byte is -128, so two products fit 16 bits.
VERBEAM_INLINE Ints dot(Ints sums, Ints in, Ints weights) {
#if defined(__AVX512VNNI__)
  return (Ints)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)in, (__m512i)weights);
#elif defined(__AVXVNNI__)
  return (Ints)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)in, (__m256i)weights);
#elif defined(__AVX2__)
  const __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8((__m256i)in),
                                             _mm256_sign_epi8((__m256i)weights, (__m256i)in));
  return sums + (Ints)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
#elif defined(__ARM_FEATURE_DOTPROD)
  return (Ints)vdotq_s32((int32x4_t)sums, (int8x16_t)in, (int8x16_t)weights);
#elif defined(__aarch64__)
  const int8x16_t a = (int8x16_t)in, b = (int8x16_t)weights;
  const int16x8_t low = vmull_s8(vget_low_s8(a), vget_low_s8(b));
  return (Ints)vpadalq_s16((int32x4_t)sums, vpaddq_s16(low, vmull_high_s8(a, b)));
#else
  using Shorts = int16_t __attribute__((vector_size(4 * kLanes)));
  const auto even = [](Ints bytes) { return (Shorts)(bytes << 8) >> 8; };
  const auto odd = [](Ints bytes) { return (Shorts)bytes >> 8; };
#ifdef __SSE2__
  return sums + (Ints)_mm_madd_epi16((__m128i)even(in), (__m128i)even(weights)) +
         (Ints)_mm_madd_epi16((__m128i)odd(in), (__m128i)odd(weights));
#else
  const Ints pairs = (Ints)(even(in) * even(weights) + odd(in) * odd(weights));
  return sums + (pairs << 16 >> 16) + (pairs >> 16);
#endif
#endif
}

// The low byte of each lane. GCC would take the lanes one by one.
VERBEAM_INLINE Bytes low_bytes(Ints lanes) {
#if defined(__AVX512VNNI__)
  return (Bytes)_mm512_maskz_cvtepi32_epi8(0xffff, (__m512i)lanes);
#elif defined(__AVX2__)
  lanes &= 0xff;
  const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)lanes),
                                         _mm256_extracti128_si256((__m256i)lanes, 1));
  return (Bytes)_mm_cvtsi128_si64(_mm_packus_epi16(shorts, shorts));
#elif defined(__SSE2__)
  lanes &= 0xff;
  const __m128i shorts = _mm_packs_epi32((__m128i)lanes, (__m128i)lanes);
  return (Bytes)_mm_cvtsi128_si32(_mm_packus_epi16(shorts, shorts));
#else
  return __builtin_convertvector(lanes, Bytes);
#endif
}

}  // namespace
}  // namespace verbeam::formatting

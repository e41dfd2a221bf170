// The CPU pruning kernel. Each instruction set's source file includes it once.
//
// Values are compared as integers that order as the floats do, so 16-bit formats are never
// converted and fill twice the lanes.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include <type_traits>

#include "emissions/prune_cpu.h"

namespace verbeam {
namespace {

#ifdef __AVX2__
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif

// The top bit of each byte.
template <class Vector>
inline uint32_t byte_mask(Vector vector) {
#if defined(__AVX2__)
  return _mm256_movemask_epi8(reinterpret_cast<__m256i>(vector));
#elif defined(__x86_64__)
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(vector));
#elif defined(__aarch64__)
  const uint8x16_t place = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const uint8x16_t bits = vandq_u8(reinterpret_cast<uint8x16_t>(vector), place);
  return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
#else
#error "verbeam builds for x86-64 and 64-bit ARM"
#endif
}

template <class Vector>
inline Vector lane_max(Vector a, Vector b) {
  return a > b ? a : b;
}

template <class Vector>
inline Vector lane_min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Lane, class Vector>
inline Lane largest_lane(Vector vector) {
#if defined(__x86_64__)
  typedef Lane Narrow __attribute__((vector_size(16)));
#ifdef __AVX2__
  const auto wide = reinterpret_cast<__m256i>(vector);
  Narrow top = lane_max(reinterpret_cast<Narrow>(_mm256_castsi256_si128(wide)),
                        reinterpret_cast<Narrow>(_mm256_extracti128_si256(wide, 1)));
#else
  Narrow top = vector;
#endif
  const auto bits = [&] { return reinterpret_cast<__m128i>(top); };
  top = lane_max(top, reinterpret_cast<Narrow>(_mm_srli_si128(bits(), 8)));
  top = lane_max(top, reinterpret_cast<Narrow>(_mm_srli_si128(bits(), 4)));
  if (sizeof(Lane) == 2) top = lane_max(top, reinterpret_cast<Narrow>(_mm_srli_si128(bits(), 2)));
  return top[0];
#else
  if (sizeof(Lane) == 2) return vmaxvq_s16(reinterpret_cast<int16x8_t>(vector));
  return static_cast<Lane>(vmaxvq_s32(reinterpret_cast<int32x4_t>(vector)));
#endif
}

template <DType kType, class Lane>
class Kernel {
 public:
  static void run(PruneTask& shared_task) {
    PruneTask task = shared_task;  // a local copy stays in registers
    const size_t row_bytes = task.emissions.tokens * sizeof(Lane);
    const bool in_place = lies_in_lines(task.emissions);
    const size_t bytes = larger(row_bytes, kLineBytes);
    const size_t lines = (bytes + kLineBytes - 1) / kLineBytes;
    // An odd number of lines keeps a tile's rows apart in the cache.
    const size_t pitch = (lines | 1) * kLineBytes;
    char* const peaks = task.scratch;
    char* const hits = peaks + pitch;
    char* const tile = hits + pitch;
    // Fetching pages ahead hides their address translation, but would overrun a short chunk.
    const size_t ahead =
        task.emissions.frames * row_bytes >= 8 * kFarBytes ? kFarBytes : kNearBytes;
    for (size_t done = 0; task.frame < task.end_frame; ++task.frame, ++done) {
      if (!in_place && done % kTileRows == 0) gather(task, tile, pitch);
      const char* row = in_place ? task.emissions.row(task.frame) : tile + done % kTileRows * pitch;
      // The commonest character sets get loops with no count to mispredict.
      const bool usable = lines == 1   ? prune_row(row, bytes, 1, ahead, peaks, hits, task)
                          : lines == 2 ? prune_row(row, bytes, 2, ahead, peaks, hits, task)
                                       : prune_row(row, bytes, lines, ahead, peaks, hits, task);
      if (!usable) break;
      task.ends[task.frame] = task.count;
    }
    shared_task = task;
  }

 private:
  typedef Lane Vector __attribute__((vector_size(kVectorBytes)));
  typedef std::make_unsigned_t<Lane> Unsigned __attribute__((vector_size(kVectorBytes)));
  static constexpr size_t kGroupLines = 4;  // of a long row, which share one peak
  static constexpr int kSignShift = 8 * sizeof(Lane) - 1;
  static constexpr Lane kMagnitude = static_cast<Lane>((1u << kSignShift) - 1);
  static constexpr Lane kMinusInfinity = static_cast<Lane>(kType == DType::kFloat32   ? 0xff800000u
                                                           : kType == DType::kFloat16 ? 0xfc00u
                                                                                      : 0xff80u);
  static constexpr uint64_t kLaneBits = sizeof(Lane) == 2 ? 0x5555555555555555 : 0x1111111111111111;
  static constexpr size_t kNearBytes = 1024, kFarBytes = 8192;

  template <class T>
  static T load(const char* address) {
    T value;
    memcpy(&value, address, sizeof value);
    return value;
  }

  template <class T>
  static void store(char* address, T value) {
    memcpy(address, &value, sizeof value);
  }

  // Its own inverse.
  template <class Bits>
  static Bits ordered(Bits bits) {
    return bits ^ ((bits >> kSignShift) & kMagnitude);
  }

  // An ordered key that no value of `floor` or more is below.
  static Lane key_under(float floor) {
    const int32_t bits = load<int32_t>(reinterpret_cast<const char*>(&floor));
    const int32_t magnitude = bits & INT32_MAX;
    if (kType == DType::kFloat16) {
      const int32_t half = smaller((magnitude - (112 << 23)) >> 13, 0x7bff);
      return static_cast<Lane>(half < 0x400 ? -0x402 : bits < 0 ? -half - 2 : half);
    }
    const int32_t key = (bits < 0 ? ~magnitude : magnitude) - 1;
    return static_cast<Lane>(kType == DType::kFloat32 ? key : key >> 16);
  }

  // Copies the next rows, and fills short ones up to a line.
  __attribute__((always_inline)) static void gather(const PruneTask& task, char* tile,
                                                    size_t pitch) {
    const Emissions& emissions = task.emissions;
    const size_t rows = smaller(task.end_frame - task.frame, +kTileRows);
    const char* column = emissions.row(task.frame);
    size_t at = 0;
    for (; at < emissions.tokens * sizeof(Lane);
         at += sizeof(Lane), column += emissions.token_stride) {
      for (size_t row = 0; row < rows; ++row) {
        store(tile + row * pitch + at,
              load<Lane>(column + static_cast<ptrdiff_t>(row) * emissions.frame_stride));
      }
    }
    for (; at < kLineBytes; at += sizeof(Lane)) {
      for (size_t row = 0; row < rows; ++row) store(tile + row * pitch + at, kMinusInfinity);
    }
  }

  // The last line overlaps the one before it, so nothing is read past the row.
  static size_t line_start(size_t line, size_t bytes) {
    return smaller(line * kLineBytes, bytes - kLineBytes);
  }

  // The highest key of each lane, without ordering each value: read as unsigned, the least bits are
  // the best of negative values, and the `most` are the worst.
  template <class StartOf>
  __attribute__((always_inline)) static Vector peak_of(const char* row, size_t group,
                                                       StartOf start_of, size_t ahead,
                                                       Unsigned& most) {
    const size_t first = group * kGroupLines;
    Vector positive = load<Vector>(row + start_of(first));
    Unsigned least = reinterpret_cast<Unsigned>(positive);
    for (size_t line = 0; line < kGroupLines; ++line) {
      const char* start = row + start_of(first + line);
      prefetch(start + ahead);
      for (size_t at = 0; at < kLineBytes; at += kVectorBytes) {
        const auto bits = load<Unsigned>(start + at);
        positive = lane_max(positive, reinterpret_cast<Vector>(bits));
        least = lane_min(least, bits);
        most = lane_max(most, bits);
      }
    }
    return positive >= 0 ? positive : ordered(reinterpret_cast<Vector>(least));
  }

  // The bytes of the line's lanes that are over `key`.
  static uint64_t mask_over(const char* row, size_t bytes, size_t line, Lane key) {
    const size_t start = line_start(line, bytes);
    uint64_t mask = 0;
    for (size_t at = 0; at < kLineBytes; at += kVectorBytes) {
      mask |= uint64_t{byte_mask(ordered(load<Vector>(row + start + at)) > key)} << at;
    }
    return mask >> (line * kLineBytes - start) & kLaneBits;
  }

  __attribute__((always_inline)) static bool prune_row(const char* row, size_t bytes, size_t lines,
                                                       size_t ahead, char* peaks, char* hits,
                                                       PruneTask& task) {
    Vector highest = ordered(load<Vector>(row)), lowest = highest;
    const size_t groups = (lines + kGroupLines - 1) / kGroupLines;
    if (lines <= 2) {
      for (size_t line = 0; line < lines; ++line) {
        const char* start = row + line_start(line, bytes);
        prefetch(start + ahead);
        for (size_t at = 0; at < kLineBytes; at += kVectorBytes) {
          const Vector keys = ordered(load<Vector>(start + at));
          highest = lane_max(highest, keys);
          lowest = lane_min(lowest, keys);
        }
      }
    } else {
      Unsigned most = load<Unsigned>(row);
      const auto scan = [&](size_t group, auto start_of) {
        const Vector peak = peak_of(row, group, start_of, ahead, most);
        store(peaks + group * kVectorBytes, peak);
        highest = lane_max(highest, peak);
      };
      for (size_t group = 0; group + 1 < groups; ++group) {
        scan(group, [](size_t line) { return line * kLineBytes; });
      }
      scan(groups - 1, [&](size_t line) { return line_start(line, bytes); });
      lowest = ordered(reinterpret_cast<Vector>(most));
    }
    // A NaN orders beyond the infinity of its sign.
    const float best = decode_value(ordered(largest_lane<Lane>(highest)), kType);
    if (!(__builtin_fabsf(best) <= kLargestEmission)) return false;
    if (byte_mask(lowest < ordered(kMinusInfinity))) return false;

    const float floor = task.rule.floor(best);
    Lane key = static_cast<Lane>(key_under(floor) - 1);
    Survivor* const found = task.survivors + task.count;
    uint32_t count = 0;
    const auto collect = [&](size_t at) {
      const float value = decode_value(load<Lane>(row + at), kType);
      found[count] = survivor_of(static_cast<uint32_t>(at / sizeof(Lane)), value, best);
      count += value >= floor;
    };
    if (lines <= 2) {
      // Lanes are at least two bytes wide, so the second line's bits fit between the first's.
      uint64_t mask = mask_over(row, bytes, 0, key);
      if (lines == 2) mask |= mask_over(row, bytes, 1, key) << 1;
      for (; mask; mask &= mask - 1) {
        const size_t bit = __builtin_ctzll(mask);
        collect((bit & 1) * (kLineBytes - 1) + bit);
      }
    } else {
      // First the groups that hold a survivor, then their lines.
      char* const hit_groups = peaks + groups * kVectorBytes;
      size_t group_count = 0, hit_count = 0;
      for (size_t group = 0; group < groups; ++group) {
        store(hit_groups + group_count * sizeof group, group);
        group_count += byte_mask(load<Vector>(peaks + group * kVectorBytes) > key) != 0;
      }
      for (size_t hit = 0; hit < group_count; ++hit) {
        const size_t first = load<size_t>(hit_groups + hit * sizeof(size_t)) * kGroupLines;
        for (size_t line = first; line < first + kGroupLines; ++line) {
          store(hits + hit_count * sizeof line, line);
          hit_count += (line < lines) & (mask_over(row, bytes, smaller(line, lines - 1), key) != 0);
        }
      }
      for (size_t hit = 0; hit < hit_count; ++hit) {
        const auto line = load<size_t>(hits + hit * sizeof(size_t));
        for (uint64_t mask = mask_over(row, bytes, line, key); mask; mask &= mask - 1) {
          collect(line * kLineBytes + __builtin_ctzll(mask));
        }
        if (count >= kCrowd * task.rule.max_tokens) [[unlikely]] {
          // Later tokens lose ties, so from here on one must pass the weakest that is kept.
          select_survivors(found, count, task.rule.max_tokens);
          count = task.rule.max_tokens;
          key = ordered(load<Lane>(row + found[count - 1].token * sizeof(Lane)));
        }
      }
    }
    if (count == 2) {
      const bool swapped = ranks_before(found[1], found[0]);
      const Survivor first = found[swapped], second = found[!swapped];
      found[0] = first;
      found[1] = second;
    } else if (count > 2) {
      sort_survivors(found, count, task.rule.max_tokens);
    }
    task.count += smaller(count, task.rule.max_tokens);
    task.best_total += best_as_score(best);
    return true;
  }
};

inline void run_kernel(PruneTask& task) {
  switch (task.emissions.dtype) {
    case DType::kFloat32:
      return Kernel<DType::kFloat32, int32_t>::run(task);
    case DType::kFloat16:
      return Kernel<DType::kFloat16, int16_t>::run(task);
    case DType::kBFloat16:
      return Kernel<DType::kBFloat16, int16_t>::run(task);
  }
}

}  // namespace
}  // namespace verbeam

#pragma once

#include <cstdint>

#include "base/host_device.h"

namespace verbeam {

// Natural-log scores in fixed point. Integer sums are exact and do not depend on their order, so
// neither the back end nor the chunking changes a result, and a long stream loses no precision.
using Score = int32_t;
inline constexpr Score kNat = 1 << 16;

// One term's share of the range (±32768 nats), so that a step's terms cannot overflow.
inline constexpr float kLargestTerm = 1000;
// Wider pruning margins, infinity included, mean this one.
inline constexpr float kWidestMargin = 200;

// For a value already known to be in range.
VERBEAM_HD Score round_to_score(float nats) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(nats * kNat);
#else
  return static_cast<Score>(__builtin_lrintf(nats * kNat));
#endif
}

VERBEAM_HD Score to_score(float nats) {
  return round_to_score(smaller(larger(-kLargestTerm, nats), +kLargestTerm));
}

VERBEAM_HD double to_nats(int64_t score) { return static_cast<double>(score) / kNat; }

// A probability relative to a reference score, for sums over paths. Libraries' exp and log differ
// between devices, so these two are series in integers.
using Mass = uint64_t;
inline constexpr int kMassBits = 30;
inline constexpr int64_t kUnitMass = int64_t{1} << kMassBits;
inline constexpr int64_t kLn2Mass = 744261118;

// exp(-gap), for gap >= 0.
VERBEAM_HD Mass mass_below(Score gap) {
  const int64_t exponent = int64_t{gap} * (kUnitMass / kNat);
  const int64_t halvings = exponent / kLn2Mass, rest = exponent % kLn2Mass;
  if (halvings > kMassBits) return 0;
  int64_t mass = kUnitMass;
  for (int n = 8; n > 0; --n) mass = kUnitMass - (mass * rest >> kMassBits) / n;
  return mass >> halvings;
}

// log(mass), for mass >= kUnitMass.
VERBEAM_HD Score log_of_mass(Mass mass) {
  int64_t log = 0;
  for (; mass >= 2 * kUnitMass; mass >>= 1) log += kLn2Mass;
  const int64_t z = static_cast<int64_t>(((mass - kUnitMass) << kMassBits) / (mass + kUnitMass));
  const int64_t square = z * z >> kMassBits;
  int64_t power = z;
  for (int n = 1; n <= 9; n += 2, power = power * square >> kMassBits) log += 2 * power / n;
  constexpr int64_t kStep = kUnitMass / kNat;
  return static_cast<Score>((log + kStep / 2) / kStep);
}

}  // namespace verbeam

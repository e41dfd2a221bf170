#pragma once

#include <vector>

#include "base/score.h"
#include "emissions/emissions.h"

namespace verbeam {

// Scores are relative to the frame's best, so logits and log-probabilities search alike.
struct Survivor {
  Score score;
  uint32_t token;
};

VERBEAM_HD bool ranks_before(Survivor a, Survivor b) {
  return a.score != b.score ? a.score > b.score : a.token < b.token;
}

// A frame keeps the first `max_tokens` of the tokens whose value is at least floor(best).
struct PruneRule {
  float margin;
  uint32_t max_tokens;

  VERBEAM_HD float floor(float best) const { return best - margin; }
};

VERBEAM_HD Survivor survivor_of(uint32_t token, float value, float best) {
  return {round_to_score(value - best), token};
}

// A frame's best value must lie within this. Further out, float32 cannot tell the margins apart.
inline constexpr float kLargestEmission = 1e6f;

VERBEAM_HD int64_t best_as_score(float best) {
#ifdef __CUDA_ARCH__
  return __float2ll_rn(best * kNat);
#else
  return __builtin_llrintf(best * kNat);
#endif
}

// Frame t has survivors[ends[t - 1]] up to survivors[ends[t]], best first; frame 0 starts at 0.
struct PrunedView {
  const Survivor* survivors = nullptr;
  const uint32_t* ends = nullptr;
  size_t frames = 0;
  int64_t best_total = 0;  // the sum of each frame's best value
};

// Reusable room for the survivors of one matrix.
class Pruner {
 public:
  // The view holds until the next call. Rejects NaN, +inf, a frame with no finite value, and
  // probabilities.
  PrunedView prune(const Emissions& emissions, PruneRule rule);

  size_t bytes_held() const { return survivors_.size() * sizeof(Survivor); }

 private:
  std::vector<Survivor> survivors_;
  std::vector<uint32_t> ends_;
};

// The instruction set in use: "avx2", "sse2" or "neon". VERBEAM_SIMD=baseline rules out the first.
const char* simd_name();

}  // namespace verbeam

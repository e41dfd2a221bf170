// Checks the pruning kernel against a plain loop, where Python cannot run: on an emulated ARM.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "emissions/prune.h"

namespace {

using namespace verbeam;

bool agrees(DType dtype, size_t tokens, std::mt19937& random) {
  constexpr size_t kFrames = 50;
  const int size = size_of(dtype);
  std::vector<char> bytes(kFrames * tokens * size);
  const Emissions emissions{bytes.data(), kFrames, tokens, static_cast<ptrdiff_t>(tokens) * size,
                            size,         dtype};
  // Random bit patterns reach subnormals and both zeros too.
  for (size_t at = 0; at < bytes.size(); at += size) {
    uint32_t bits;
    do bits = random();
    while (!(std::abs(decode_value(bits, dtype)) < 30));
    memcpy(&bytes[at], &bits, size);
  }
  const PruneRule rule{6, 20};
  Pruner pruner;
  const PrunedView pruned = pruner.prune(emissions, rule);
  for (size_t frame = 0, begin = 0; frame < kFrames; begin = pruned.ends[frame++]) {
    float best = -INFINITY;
    for (size_t token = 0; token < tokens; ++token) {
      best = std::max(best, value_at(emissions, frame, token));
    }
    std::vector<Survivor> expected;
    for (uint32_t token = 0; token < tokens; ++token) {
      const float value = value_at(emissions, frame, token);
      if (value >= rule.floor(best)) expected.push_back(survivor_of(token, value, best));
    }
    std::ranges::sort(expected, [](Survivor a, Survivor b) { return ranks_before(a, b); });
    expected.resize(std::min<size_t>(expected.size(), rule.max_tokens));
    if (pruned.ends[frame] - begin != expected.size() ||
        memcmp(pruned.survivors + begin, expected.data(), expected.size() * sizeof(Survivor))) {
      return false;
    }
  }
  return true;
}

}  // namespace

int main() {
  std::mt19937 random(1);
  for (const DType dtype : {DType::kFloat32, DType::kFloat16, DType::kBFloat16}) {
    for (const size_t tokens : {3, 16, 29, 32, 33, 64, 100, 1025}) {
      if (agrees(dtype, tokens, random)) continue;
      std::printf("%s differs: type %d, %zu tokens\n", simd_name(), static_cast<int>(dtype),
                  tokens);
      return 1;
    }
  }
  std::printf("%s pruning agrees with the plain loop\n", simd_name());
}

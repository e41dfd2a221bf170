#include "emissions/prune.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/simd.h"
#include "emissions/probabilities.h"
#include "emissions/prune_cpu.h"

namespace verbeam {
namespace {

// Room is made a block at a time, for the most that could survive.
constexpr size_t kBlockFrames = 256, kBlockSurvivors = 1 << 16;
constexpr size_t kMaxSurvivors = size_t{1} << 31;

struct InstructionSet {
  const char* name;
  void (*prune)(PruneTask&);
};

const InstructionSet& instruction_set() {
  static const InstructionSet chosen = []() -> InstructionSet {
#ifdef __x86_64__
    if (may_use(Simd::kAvx2)) return {"avx2", prune_avx2};
    return {"sse2", prune_baseline};
#else
    return {"neon", prune_baseline};
#endif
  }();
  return chosen;
}

[[noreturn]] void reject_frame(const Emissions& emissions, size_t frame) {
  float best = -INFINITY;
  for (size_t token = 0; token < emissions.tokens; ++token) {
    const float value = value_at(emissions, frame, token);
    if (std::isnan(value)) reject("frame ", frame, " holds NaN (token ", token, ")");
    best = std::max(best, value);
  }
  reject("the best score of frame ", frame, " is ", best, "; it must lie within ±",
         kLargestEmission, " (is the frame padding that needs `lengths`?)");
}

}  // namespace

const char* simd_name() { return instruction_set().name; }

PrunedView Pruner::prune(const Emissions& emissions, PruneRule rule) {
  thread_local std::vector<char> scratch;
  const size_t row_bytes = emissions.tokens * size_of(emissions.dtype);
  const size_t scratch_bytes =
      (2 + (lies_in_lines(emissions) ? 0 : kTileRows)) * (row_bytes + 2 * kLineBytes);
  if (scratch.size() < scratch_bytes) scratch.resize(scratch_bytes);
  if (ends_.size() < emissions.frames) ends_.resize(emissions.frames);

  PruneTask task{emissions, rule, 0, 0, nullptr, ends_.data(), 0, 0, scratch.data()};
  const size_t most_per_frame = std::min<size_t>(rule.max_tokens, emissions.tokens);
  const size_t block = std::clamp<size_t>(kBlockSurvivors / (most_per_frame + 1), 1, kBlockFrames);
  const size_t spare = std::min(kCrowd * rule.max_tokens + kLineBytes, emissions.tokens);
  while (task.frame < emissions.frames) {
    if (task.frame > 0) check_interrupt();
    task.end_frame = std::min(task.frame + block, emissions.frames);
    const size_t room = task.count + (task.end_frame - task.frame) * most_per_frame + spare;
    if (room > kMaxSurvivors) {
      reject("more than ", kMaxSurvivors, " tokens survive pruning; feed the frames to a stream");
    }
    if (survivors_.size() < room) survivors_.resize(room);
    task.survivors = survivors_.data();
    instruction_set().prune(task);
    if (task.frame < task.end_frame) reject_frame(emissions, task.frame);
  }
  if (task.best_total > 0 && holds_probabilities(emissions)) {
    reject("the emissions are probabilities (each frame sums to 1); pass their logarithm or the ",
           "logits");
  }
  return {survivors_.data(), ends_.data(), emissions.frames, task.best_total};
}

}  // namespace verbeam

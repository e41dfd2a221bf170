#pragma once

#include <vector>

#include "search/hypothesis.h"
#include "search/rules.h"

namespace verbeam {

inline constexpr size_t kMaxFrames = size_t{1} << 31;

// The state of one search between frames.
struct Beam {
  std::vector<Hypothesis> hypotheses;
  std::vector<Step> steps;
  uint32_t root = 0;  // every hypothesis descends from this step; what precedes it is written
  uint32_t frames = 0;
  uint32_t settled_token = kNoToken;
  int64_t offset = 0;  // what the hypotheses' scores are relative to

  void start(const Rules& rules);

  const Hypothesis& best() const;

  // The latest step that all hypotheses share.
  uint32_t common_step() const;

  // The steps from the root to `last`, both included.
  void trace(uint32_t last, std::vector<Step>& path) const;

  // Drops the steps that no hypothesis needs, once `slack` more than the needed ones are held.
  void collect(const Rules& rules, size_t slack) {
    if (steps.size() > step_limit(slack)) compact(rules);
  }
  size_t step_limit(size_t slack) const { return 2 * kept_ + slack; }

 private:
  void compact(const Rules& rules);

  size_t kept_ = 0;
};

}  // namespace verbeam

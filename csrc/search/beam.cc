#include "search/beam.h"

#include <algorithm>

#include "search/lattice.h"
#include "search/moves.h"

namespace verbeam {

void Beam::start(const Rules& rules) {
  hypotheses.assign(1, first_hypothesis(rules));
  steps.assign(1, first_step(rules));
  root = frames = 0;
  settled_token = kNoToken;
  offset = 0;
  kept_ = 0;
}

const Hypothesis& Beam::best() const {
  return *std::ranges::max_element(
      hypotheses, {}, [](const Hypothesis& h) { return std::pair(h.state.score, ~h.key); });
}

uint32_t Beam::common_step() const {
  uint32_t common = hypotheses.front().step;
  for (const Hypothesis& hypothesis : hypotheses) {
    for (uint32_t step = hypothesis.step; step != common;) {
      uint32_t& later = step > common ? step : common;
      later = steps[later].parent;
    }
  }
  return common;
}

void Beam::trace(uint32_t last, std::vector<Step>& path) const {
  path.clear();
  for (uint32_t step = last; step != root; step = steps[step].parent) path.push_back(steps[step]);
  path.push_back(steps[root]);
  std::ranges::reverse(path);
}

void Beam::compact(const Rules& rules) {
  // First a mark for each needed step, then its new place.
  thread_local std::vector<uint32_t> places;
  places.assign(steps.size(), kNoStep);
  for (const Hypothesis& hypothesis : hypotheses) places[hypothesis.step] = 0;
  for (size_t step = steps.size() - 1; step > root; --step) {
    if (places[step] == kNoStep) continue;
    places[steps[step].parent] = 0;
    if (is_join(steps[step])) places[steps[step].scored_before] = 0;
  }
  // The root, and the words before it that the LM can still see. Even without an LM,
  // PastSteps reads the frame of a hypothesis's scored step.
  const uint32_t words = std::max(rules.lm.order, 1u);
  for (uint32_t step = root, seen = 0; step != kNoStep && seen <= words; ++seen) {
    places[step] = 0;
    step = steps[step].scored_before;
  }
  const auto moved = [&](uint32_t step) { return step == kNoStep ? kNoStep : places[step]; };
  uint32_t count = 0;
  for (uint32_t old = 0; old < steps.size(); ++old) {
    if (places[old] == kNoStep) continue;
    Step& step = steps[count] = steps[old];
    step.parent = moved(step.parent);
    step.scored_before = moved(step.scored_before);
    places[old] = count++;
  }
  steps.resize(count);
  kept_ = count;
  root = moved(root);
  for (Hypothesis& hypothesis : hypotheses) {
    hypothesis.step = moved(hypothesis.step);
    hypothesis.scored_step = moved(hypothesis.scored_step);
  }
}

}  // namespace verbeam

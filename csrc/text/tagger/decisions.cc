#include "text/tagger/decisions.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace verbeam::formatting {
namespace {

int16_t cost_of(float distance) {
  const float cost = distance * kCostsANat;
  return cost < kImpossible ? static_cast<int16_t>(cost) : kImpossible;
}

// Fills `labels` with the best ones, the lowest of equals first, and returns their logits.
template <int Count>
std::array<float, Count> rank(std::span<const float> logits, int16_t (&labels)[Count]) {
  std::array<float, Count> best;
  best.fill(-INFINITY);
  for (size_t label = 0; label < logits.size(); ++label) {
    if (!(logits[label] > best.back())) continue;
    int at = Count - 1;
    for (; at > 0 && logits[label] > best[at - 1]; --at) {
      best[at] = best[at - 1];
      labels[at] = labels[at - 1];
    }
    best[at] = logits[label];
    labels[at] = static_cast<int16_t>(label);
  }
  return best;
}

}  // namespace

Decision decide(const Logits& logits) {
  Decision decision{};
  const auto tags = rank(logits.tags, decision.tags);
  for (int i = 1; i < kTagChoices; ++i) decision.tag_costs[i - 1] = cost_of(tags[0] - tags[i]);
  const auto spans = rank(logits.spans, decision.spans);
  for (int i = 1; i < kTagChoices; ++i) decision.span_costs[i - 1] = cost_of(spans[0] - spans[i]);
  rank(logits.classes, decision.classes);
  rank(logits.cases, decision.cases);
  float best = -INFINITY;
  for (const float logit : logits.marks) best = std::max(best, logit);
  for (size_t mark = 0; mark < kHeadMarks; ++mark) {
    decision.mark_costs[mark] =
        mark < logits.marks.size() ? cost_of(best - logits.marks[mark]) : kImpossible;
  }
  decision.shift = kUnplaced;
  return decision;
}

}  // namespace verbeam::formatting

#pragma once

#include "emissions/prune.h"
#include "search/hypothesis.h"

namespace verbeam {

// Which hypotheses count as the same.
enum class Merging : uint8_t {
  kFuture,      // those with one future: right for the single best path
  kRecentText,  // ... and the same recent text: sums paths, yet lets old rivals go
  kWholeText,   // ... and the same text: n-best
};

// The scorer, and the limits of a beam search over it. Plain data, so a GPU takes it by value.
struct Rules : ScorerView {
  bool log_add;
  Merging merging;
  uint32_t beam_size;
  uint32_t max_tokens;
  float token_margin;
  Score beam_margin;
  Score detour_margin;  // in CTC, for a hypothesis's lag and a lesser token's together

  VERBEAM_HD PruneRule prune_rule() const {
    return {larger(token_margin, boost.token_margin), max_tokens};
  }
};

}  // namespace verbeam

// Step 5 of expand.h on the CPU. Each function moves the hypotheses that it keeps to the front, in
// any order, and counts them.
#pragma once

#include <span>

#include "search/hypothesis.h"

namespace verbeam {

// A limit that at least `count` of the ranks reach, and no more unless they tie.
Score limit_for(std::span<const Score> ranks, size_t count);

// The first `count` by rank, then by the lower key.
size_t keep_first(std::span<Hypothesis> hypotheses, std::span<const Score> ranks, size_t count);

// Of those with one future, the first `most` by score, then by the lower key.
size_t limit_futures(std::span<Hypothesis> hypotheses, bool boosted, size_t most);

}  // namespace verbeam

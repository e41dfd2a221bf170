#pragma once

#include "search/beam.h"

namespace verbeam {

// Takes the beam through the frames. `lm_identity` is Scorer::identity().
void search_cpu(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam);

}  // namespace verbeam

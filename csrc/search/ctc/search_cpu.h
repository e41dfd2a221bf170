#pragma once

#include "search/beam.h"

namespace verbeam {

class JoinLimit;

// Takes the beam through the frames. `lm_identity` is Scorer::identity(). With `joins`,
// the steps form a lattice: see search/lattice.h.
void search_cpu(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam,
                JoinLimit* joins = nullptr);

}  // namespace verbeam

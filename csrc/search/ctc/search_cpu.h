#pragma once

#include "search/beam.h"

namespace verbeam {

// What becomes of those that lose a merge. See search/lattice.h.
enum class Losers { kDropped, kJoined };

// Takes the beam through the frames. `lm_identity` is Scorer::identity().
void search_cpu(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam,
                Losers losers = Losers::kDropped);

}  // namespace verbeam

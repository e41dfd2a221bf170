// The margins that suit the best text may hide the next best, so n-best searches again with wider
// ones, unless the user has set them.
#pragma once

#include <span>
#include <vector>

#include "base/transcript.h"
#include "search/beam.h"
#include "search/setup.h"

namespace verbeam {

// Returns false if the margins have hidden none of the n best. It reads only the scores.
bool widen_margins(const Settings& settings, std::span<const Transcript> found, size_t nbest,
                   Rules& rules);

// If widen_margins() will ask for another search, these have their scores and no more.
std::vector<Transcript> texts_in_lattice(const Settings& settings, const Setup& setup,
                                         const Beam& beam, size_t nbest);

}  // namespace verbeam

#pragma once

#include <span>
#include <vector>

#include "text/readings/normalizer.h"
#include "text/scoring/closest_paths.h"

namespace verbeam::text {

// The pairs of equal words that count as errors, because they say another value or unit, or part
// a number that the other text says whole. Each costs one error, unless its span already has one.
std::vector<bool> wrong_values(const Normalizer& normalizer, std::span<const WordPair> pairs,
                               const Tokens& reference, const Tokens& hypothesis);

}  // namespace verbeam::text

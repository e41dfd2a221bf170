#pragma once

#include <span>
#include <vector>

#include "search/beam.h"

// Makes a stream's waiting words final, without ending its text.
namespace verbeam {

// Ends each hypothesis's open word and keeps the best one alone. Returns the index that it had.
size_t keep_best_ending(const Rules& rules, Beam& beam);

// That one's path up to its last word's end, marked as at the end of an utterance, so that no word
// waits for the rest of a phrase or of a contraction. Empty if no word has ended.
std::vector<Step> ended_path(std::span<const Step> path);

}  // namespace verbeam

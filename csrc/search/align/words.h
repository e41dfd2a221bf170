#pragma once

#include <span>
#include <vector>

#include "search/align/placement.h"

namespace verbeam::align {

// The text's words, each from its first unit that has a place to its last.
std::vector<Word> timed_words(const Manuscript& script, const Speech& speech,
                              std::span<const Place> places);

}  // namespace verbeam::align

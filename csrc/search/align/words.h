#pragma once

#include <span>
#include <vector>

#include "search/align/placement.h"

namespace verbeam::align {

// How far a word's sound reaches beyond the peaks of its tokens, in seconds.
struct Reach {
  double before, after;
  double per_letter;  // after, for each further letter of the last token
  bool lags;          // so much that a word starts before the last peak of the one before ends
};

// The text's words, each from its first unit that has a place to its last.
std::vector<Word> words_of(const Manuscript& script, const Speech& speech,
                           std::span<const Place> places, const Reach& reach, double frame_seconds);

}  // namespace verbeam::align

#pragma once

#include <span>

#include "base/transcript.h"
#include "search/setup.h"

namespace verbeam {

// How much of a path is written.
struct Extent {
  size_t step = 0;  // the one that ends the last of the words; writing can resume from it
  size_t words = 0, tokens = 0;
  int64_t refund = 0;  // of kDropCost, for the words left out
};

// Writes the words of a path, whose first step is a beam's root and whose last ends a word.
// Returns the longest part within path[0] to path[agreed] that no later step can change.
Extent write_path(const Setup& setup, std::span<const Step> path, size_t agreed, Transcript& out);

// Adds the first words and tokens of `part` to `whole`.
void append(const Setup& setup, const Transcript& part, size_t words, size_t tokens,
            Transcript& whole);

}  // namespace verbeam

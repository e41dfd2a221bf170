#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/readings/normalizer.h"

namespace verbeam::text {

// A run of equal items in an alignment of two sequences.
struct EqualRun {
  size_t reference, hypothesis, size;
};

// Aligns two sequences of word ids by edit distance, and gives the equal runs in order.
using Aligner =
    std::function<std::vector<EqualRun>(const std::vector<int>&, const std::vector<int>&)>;

// Words in lower case, parted by single spaces.
struct SpokenPair {
  std::string reference, hypothesis;
};

// Reads both texts aloud in the ways that bring them closest. Where the hypothesis sounds the same
// but holds another value ("3:47" for "347"), a written form replaces one word, so that any word
// aligner finds an error there.
SpokenPair reconcile(const Normalizer& normalizer, std::string_view reference,
                     std::string_view hypothesis, const Aligner& align);

}  // namespace verbeam::text

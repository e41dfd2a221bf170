#pragma once

#include <vector>

#include "text/scoring/word_graph.h"

namespace verbeam::text {

// A column of an alignment. A word that is missing from one side is null.
struct WordPair {
  const SpokenWord* reference;
  const SpokenWord* hypothesis;

  bool same_text() const { return reference && hypothesis && reference->text == hypothesis->text; }
  // Whether both words help to say a value or a unit, and not the same one.
  bool values_differ() const {
    const Value said = reference->value, heard = hypothesis->value;
    return (said.type && heard.type && said != heard) ||
           units_differ(*reference->span, *hypothesis->span);
  }
};

// The path through each graph that leaves the fewest edits between them, aligned. Of equally close
// ones it takes those that agree on values, then the usual ones.
std::vector<WordPair> closest_paths(const WordGraph& reference, const WordGraph& hypothesis);

}  // namespace verbeam::text

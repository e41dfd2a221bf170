#pragma once

#include <string>
#include <vector>

#include "text/tagger/tags.h"

namespace verbeam::formatting {

// A spoken word as Thutmose's columns show it.
struct ExplainedWord {
  std::string word, tag, swapped_tag, semiotic_class;
};

// The written form of a passage's words [first, last).
struct Rewriting {
  size_t first, last;
  std::vector<WrittenToken> tokens;  // whose words count from `first`
  const char* kind;
};

// Fills in the tags of these words, as said and in the order of their swaps.
inline void explain(std::span<const TaggedWord> tagged, std::span<const uint32_t> order,
                    std::span<ExplainedWord> columns) {
  for (size_t i = 0; i < tagged.size(); ++i) {
    columns[i].tag = tagged[i].tag->name();
    columns[i].swapped_tag = tagged[order[i]].tag->name();
  }
}

}  // namespace verbeam::formatting

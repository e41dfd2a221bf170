#pragma once

#include <vector>

#include "search/align/manuscript.h"
#include "search/align/speech.h"

namespace verbeam::align {

// A unit that is sure to start at a token that was heard.
struct Anchor {
  uint32_t unit, heard;
};

// In order, from the start of both to the end of both.
std::vector<Anchor> find_anchors(const Manuscript& script, const Speech& speech);

}  // namespace verbeam::align

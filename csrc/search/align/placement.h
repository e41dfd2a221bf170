#pragma once

#include <algorithm>
#include <vector>

#include "base/transcript.h"
#include "search/align/graph.h"
#include "search/align/speech.h"
#include "search/align/untimed.h"

namespace verbeam::align {

// The frames from a unit's first token to its last.
struct Place {
  uint32_t start_frame = kUntimed, end_frame = 0;
  Score weakest_margin = INT32_MAX;
  uint32_t last_letters = 0;  // how many the last token has
  bool guessed = false;       // it lies between its neighbours, and no letter bears it out

  bool timed() const { return start_frame != kUntimed; }
  void add(const Place& next) {
    *this = {std::min(start_frame, next.start_frame), next.end_frame,
             std::min(weakest_margin, next.weakest_margin), next.last_letters,
             guessed || next.guessed};
  }
  void add(const Peak& peak, size_t letters) {
    add({peak.start_frame, peak.end_frame, peak.margin, static_cast<uint32_t>(letters)});
  }
};

struct Placement {
  std::vector<Place> places;  // for each unit
  std::vector<TimedToken> tokens;
  int64_t score = 0;  // relative to each frame's best token
};

// Between two anchors, a unit that was heard just as it is written takes those tokens, since no
// path scores higher. Any other stretch is searched.
Placement place_units(const GraphSources& sources, const Speech& speech, const Departures& costs);

}  // namespace verbeam::align

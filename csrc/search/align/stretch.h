#pragma once

#include <span>
#include <vector>

#include "search/align/placement.h"
#include "search/align/viterbi.h"

namespace verbeam::align {

struct Range {
  uint32_t begin, end;
};

// Places the units between two anchors. A stretch that is too large to search whole is searched at
// both ends, which move inwards for as long as they find words.
class StretchSearch {
 public:
  StretchSearch(const GraphSources& sources, const Speech& speech, Placement& placement)
      : sources_(sources),
        speech_(speech),
        placement_(placement),
        viterbi_(speech, sources.speller) {}

  void run(Range units, Range frames, const Departures& costs);

 private:
  using Steps = std::span<const Viterbi::Step>;

  void list_frames(Range frames);
  // Each returns how many it kept of the front, or 0 if it kept all.
  size_t choose_units(Range units, size_t most_letters);
  size_t choose_frames(std::span<const uint32_t> frames, size_t most);
  // Among much other speech and much unsaid text, a path picks out a word here and there by chance.
  void drop_strays(Range units, std::span<const uint32_t> frames);
  // Keeps what the path has placed well inside either end, and leaves the rest to be searched
  // again. False if that would gain too little.
  bool move_ends(size_t front_units, size_t front_frames, Range& units,
                 std::span<const uint32_t>& frames);
  void keep(Steps steps);

  const GraphSources& sources_;
  const Speech& speech_;
  Placement& placement_;
  Viterbi viterbi_;
  Graph graph_;
  std::vector<uint32_t> all_frames_, frames_, units_;
  std::vector<Viterbi::Step> steps_;
  std::vector<Peak> peaks_;
};

}  // namespace verbeam::align

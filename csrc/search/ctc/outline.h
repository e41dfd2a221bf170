#pragma once

#include "emissions/prune.h"

namespace verbeam {

// What follows each frame of a block. Most frames only hold a token or wait for the next, and to
// find that out one frame at a time costs more in mispredicted branches than the search itself.
//
// A token often fades over a frame that has just it and the blank. Unless the next frame has it
// too, both ways lead to one future, so that frame counts as having its best token alone. This is
// exact if the beam has room for both ways, and paths are not summed.
struct Outline {
  static constexpr size_t kFrames = 256;

  // Frames count from the block's first.
  struct Sequel {
    uint32_t held_until;  // if the frame has one token, the first frame that does not repeat it
    uint32_t resume;      // the same, but past any blanks from there on
    uint32_t next_token;  // the next best token that adds to the text, or else the blank
  };

  // For `count` frames from `first`, at most kFrames.
  void draw(const PrunedView& pruned, size_t first, size_t count, uint32_t blank);

  Sequel sequels[kFrames];
};

}  // namespace verbeam

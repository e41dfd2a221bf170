#pragma once

#include "base/transcript.h"

namespace verbeam {

struct Update {
  uint32_t begin, final_end, end;  // of its newly final and then its tentative words
  uint32_t trailing_silence;       // in frames
};

// The updates of consecutive streams. Each has few words, so they share one allocation.
struct Updates {
  Transcript words;
  std::vector<Update> updates;
};

}  // namespace verbeam

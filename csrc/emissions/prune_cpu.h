#pragma once

#include "emissions/prune.h"

namespace verbeam {

inline constexpr size_t kLineBytes = 64;

// One call of the vector kernel. Plain pointers only: the kernel is compiled for several
// instruction sets, and a library template instantiated there could leak into other callers.
struct PruneTask {
  Emissions emissions;
  PruneRule rule;
  size_t frame, end_frame;  // `frame` advances, and stops short at a frame that cannot be used
  Survivor* survivors;      // room for `max_tokens` a frame, and one whole frame more
  uint32_t* ends;
  uint32_t count;
  int64_t best_total;
  char* scratch;  // three times a row's bytes, rounded up to whole lines
};

void prune_baseline(PruneTask& task);
void prune_avx2(PruneTask& task);

// Sorts the best `keep` to the front.
void sort_survivors(Survivor* survivors, uint32_t count, uint32_t keep);

}  // namespace verbeam

#pragma once

#include "search/transducer/search.h"

namespace verbeam::transducer {

// A search and the encoder's next frames for it.
struct Task {
  Search* search;
  Emissions encoded;
  bool last;  // the search then ends, which frees its predictions
};

// Takes each search through its frames. The model's time goes on reading its weights, so the
// searches take their rounds together, and share each call. After a rejection, which names the
// item if `names_items`, the searches are fit only to be dropped.
void run_rounds(const Model& model, std::span<const Task> tasks, int threads, bool names_items);

}  // namespace verbeam::transducer

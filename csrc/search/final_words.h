#pragma once

#include "search/beam.h"
#include "search/updates.h"
#include "search/writer.h"

namespace verbeam {

// What a stream has taken out of its beam: the words that no later frame can change.
class FinalWords {
 public:
  explicit FinalWords(bool keep_history) : keep_history_(keep_history) {}

  // Takes the words that have become final, and adds an update with them and the tentative ones.
  void report(const Setup& setup, Beam& beam, Updates& out);
  // The whole transcript, given the rest of the beam's.
  Transcript finish(const Setup& setup, const Transcript& rest);

 private:
  Transcript history_;
  uint32_t speech_end_ = 0;
  bool keep_history_;
};

}  // namespace verbeam

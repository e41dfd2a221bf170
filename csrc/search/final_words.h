#pragma once

#include "search/beam.h"
#include "search/updates.h"
#include "search/writer.h"

namespace verbeam {

// What a stream has taken out of its beam: the words that no later frame can change.
class FinalWords {
 public:
  // Small, so that many streams fit in the cache together.
  static constexpr size_t kStepSlack = 32;

  explicit FinalWords(bool keep_history);

  // Takes the words that have become final, and adds an update with them and the tentative ones.
  // A beam is `flushed` just after keep_best_ending().
  void report(const Setup& setup, Beam& beam, bool flushed, Updates& out);
  // The whole transcript, given the rest of the beam's.
  Transcript finish(const Setup& setup, const Transcript& rest);

  const BlankCheck& blank_check() const { return blank_check_; }
  void warm() const;  // prefetches what report() will touch

 private:
  Transcript history_;
  BlankCheck blank_check_;
  uint32_t speech_end_ = 0;
  bool keep_history_;
};

}  // namespace verbeam

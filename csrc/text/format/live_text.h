#pragma once

#include <memory>
#include <span>
#include <vector>

#include "text/format/timed_words.h"

namespace verbeam::formatting {

// Formats a text as it arrives, and gives written words that will not change. A call that throws
// has changed nothing. One thread uses it at a time.
class LiveText {
 public:
  // A word is given out once this many have followed it. The end of a number may take more.
  static constexpr size_t kLookahead = 8;
  static constexpr size_t kMaxLag = kLongestSpan + 2 * kLookahead;

  explicit LiveText(std::shared_ptr<const Formatter> formatter)
      : formatter_(std::move(formatter)) {}

  // Adds whole words, and gives those that have become final.
  std::vector<TimedWord> feed(std::span<const TimedWord> words) { return advance(words, true); }
  // Ends the sentence and gives the rest. The text may then go on.
  std::vector<TimedWord> finish() { return advance({}, false); }
  // The spoken words that have not been given out yet.
  std::span<const TimedWord> pending() const { return std::span(words_).subspan(given_); }

 private:
  // How many written words the models look back on.
  static constexpr size_t kContext = 24;

  std::vector<TimedWord> advance(std::span<const TimedWord> added, bool open_ended);

  std::shared_ptr<const Formatter> formatter_;
  std::vector<TimedWord> words_;  // the last `given_` written words, and then the pending ones
  size_t given_ = 0;
};

}  // namespace verbeam::formatting

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "text/format/stability.h"
#include "text/format/timed_words.h"

namespace verbeam::formatting {

// Formats a text as it arrives, and gives written words that will not change. A call that throws
// has changed nothing. One thread uses it at a time.
class LiveText {
 public:
  static constexpr size_t kMaxLag = kLongestSpan + 16;

  explicit LiveText(std::shared_ptr<const Formatter> formatter)
      : formatter_(std::move(formatter)) {}

  // Adds whole words, and gives those that have become final. `guess` is the recogniser's at what
  // follows them, and `silence` the seconds since the last of both. A new speaker ends the text.
  std::vector<TimedWord> feed(std::span<const TimedWord> words,
                              std::span<const TimedWord> guess = {}, double silence = 0);
  // Ends the sentence and gives the rest. The text may then go on.
  std::vector<TimedWord> finish();
  // The spoken words that have not been given out yet.
  std::span<const TimedWord> pending() const { return std::span(words_).subspan(given_); }
  // Those and the guess, written.
  std::vector<TimedWord> tentative() const;

 private:
  struct Draft;
  enum class End { kClosed, kOpen, kEchoed };

  void add(std::span<const TimedWord> words, std::vector<TimedWord>& settled);
  Draft draft(size_t guessed, End ending) const;
  size_t agreed_end(const Draft& echoed, size_t stable) const;
  void settle_stable(std::vector<TimedWord>& settled);
  void settle_all(std::vector<TimedWord>& settled);
  void settle(const Draft& draft, size_t end, std::vector<TimedWord>& settled);
  size_t guessed_in_turn() const;
  bool breaks_off_in_number() const;

  std::shared_ptr<const Formatter> formatter_;
  // `given_` words that the models look back on, and then the pending ones.
  std::vector<TimedWord> words_;
  size_t given_ = 0;
  std::vector<TimedWord> guess_;
  float silence_ = 0;
  std::string speaker_;
  size_t leading_spaces_ = 0;
  bool writes_small_ = false;  // the recogniser has used a small letter
  bool dictates_marks_ = false;
};

}  // namespace verbeam::formatting

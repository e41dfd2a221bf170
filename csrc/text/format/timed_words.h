#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/format/formatter.h"

// Carries times and confidence from spoken words over to written ones.
namespace verbeam::formatting {

// Python's Word. A recogniser may leave out any of the numbers.
struct TimedWord {
  std::string text;
  std::optional<double> start, end, confidence;
  std::optional<int64_t> start_frame, end_frame;
  bool boosted = false;
  std::string kind;                             // empty for a plain word
  std::string speaker;                          // empty if unknown
  std::optional<bool> attached = std::nullopt;  // whether no space stands before it
};

// A text, with a word for each of its stretches between white space, or for each part of one.
struct TimedText {
  // Its words have no times.
  static TimedText from_text(std::string text);
  // Another recogniser's words may hold spaces, or nothing else. Each part gets the word's times.
  // Spaces stand where `written` has them, as far as that is made of the words. Past that, they
  // stand where the words hold them, and where they are usual.
  // Whisper puts a space before each word, so there a piece with none, as "-800" after " 1", is
  // part of the word before. `spaces_before` counts such spaces in words that came earlier.
  static TimedText from_words(std::span<const TimedWord> words, std::string_view written = {},
                              size_t spaces_before = 0);

  // What the formatter takes.
  Text with_origins() const;
  // The words of that text, once it is formatted. Each runs from the start of its first spoken
  // word to the end of its last, and has their lowest confidence.
  std::vector<TimedWord> written_words(const Text& formatted) const;

  std::string text;
  std::vector<TimedWord> words;
};

// How many of the words have white space before their text.
size_t leading_spaces(std::span<const TimedWord> words);

std::string joined(std::span<const TimedWord> words);

// Formats them in place. Each speaker's turn is a text of its own.
void format_timed(const Formatter& formatter, std::span<TimedText> texts, int threads);

// Batches go to the formatter in parts of about this much text, which is enough to fill a GPU, and
// bounds the memory that the work takes.
inline constexpr size_t kBytesAtOnce = 1 << 21;

// Calls `work(begin, end)` for each such part of `count` items, whose sizes `bytes_of(item)` gives.
template <class BytesOf, class Work>
void in_parts(size_t count, BytesOf bytes_of, Work work) {
  for (size_t begin = 0, end = 0; begin < count; begin = end) {
    for (size_t bytes = 0; bytes < kBytesAtOnce && end < count; ++end) bytes += bytes_of(end) + 32;
    work(begin, end);
  }
}

}  // namespace verbeam::formatting

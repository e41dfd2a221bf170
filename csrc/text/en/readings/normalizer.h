#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/en/readings/scanner.h"

namespace verbeam::text {

// A stretch of a text and one way to say it.
struct SpokenSpan {
  std::string_view written;
  Kind kind;
  std::string spoken;
};

// Knows how written English is read aloud. It is immutable, so threads may share one.
// All text is UTF-8.
class Normalizer {
 public:
  explicit Normalizer(const std::vector<std::string>& tables) : tables_(tables) {}

  // The text with the usual reading in place of each span that needs one.
  std::string normalize(std::string_view text) const;

  // Up to `limit` readings in lower case, the usual one first.
  std::vector<std::string> readings(std::string_view text, size_t limit) const;

  // Whether `spoken` is a way to read `written`, case and punctuation aside. Words that would be
  // heard as one number are no reading of two: "twenty five" is not "20 5".
  bool is_reading(std::string_view written, std::string_view spoken) const;

  // The whole text in spans, read in lower case. At each choice a reading departs from the usual
  // with probability `variety`.
  std::vector<SpokenSpan> sample(std::string_view text, double variety, uint64_t seed) const;

  const Tables& tables() const { return tables_; }

 private:
  Tables tables_;
};

}  // namespace verbeam::text

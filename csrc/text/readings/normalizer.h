#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/readings/spans.h"

namespace verbeam::text {

// A stretch of a text and one way to say it.
struct SpokenSpan {
  std::string_view written;
  Kind kind;
  std::string spoken;
};

// Knows how the text of one language is read aloud. It is immutable, so threads may share one.
// All text is UTF-8.
class Normalizer {
 public:
  virtual ~Normalizer() = default;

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

  SpanGraph scan(const Tokens& tokens, SpanFinder::Mode mode) const {
    return {tokens, *finder(tokens, mode)};
  }

  // The rest is what a language supplies.

  virtual std::unique_ptr<SpanFinder> finder(const Tokens& tokens, SpanFinder::Mode mode) const = 0;

  // Whether the words on both sides of `at` would be heard as one number ("twenty | five"). Each
  // word of `spoken` is followed by a space. With `numeral`, what follows was written in digits.
  virtual bool splits_a_number(std::string_view spoken, size_t at, bool numeral) const = 0;

  // The sounds of hesitation and surprise, in lower case.
  virtual std::span<const std::string_view> interjections() const = 0;
  // Whether a token that is spelled like one is a digit or a unit here.
  virtual bool says_an_amount(const Tokens& tokens, int at) const = 0;
};

// For a language that the library lacks. It reads each word and number as it is written.
const Normalizer& literal_normalizer();

}  // namespace verbeam::text

#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

// The English names of whole numbers, from words to values. Writing, reading and scoring all ask
// here what a word is worth and where a number ends.
namespace verbeam::text {

inline constexpr std::string_view kSmallNames[] = {
    "zero",     "one",     "two",     "three",     "four",     "five",    "six",
    "seven",    "eight",   "nine",    "ten",       "eleven",   "twelve",  "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
inline constexpr std::string_view kTensNames[] = {"",      "",      "twenty",  "thirty", "forty",
                                                  "fifty", "sixty", "seventy", "eighty", "ninety"};
inline constexpr std::string_view kScaleNames[] = {
    "", "thousand", "million", "billion", "trillion", "quadrillion", "quintillion", "sextillion"};

std::string ordinal_of(std::string_view word);
std::string plural_of(std::string_view word);

using Amount = unsigned __int128;
std::string digits_of(Amount amount);

struct NumberWord {
  enum Rank : uint8_t { kNone, kArticle, kAnd, kZero, kUnit, kTeen, kTens, kHundred, kScale };
  // "four", "fourth", "fours", "fourths"
  enum Form : uint8_t { kCardinal, kOrdinal, kPlural, kParts };

  bool is_number() const { return rank >= kZero; }
  bool is(Rank wanted) const { return rank == wanted && form == kCardinal; }
  Amount value() const;

  Rank rank = kNone;
  Form form = kCardinal;
  uint8_t small = 0;     // the value, up to kTens
  uint8_t exponent = 0;  // the power of ten, from kHundred on
};

// `word` is in lower case. "oh", "o" and "nought" are kZero, and "niner" is nine.
NumberWord number_word(std::string_view word);

void for_each_number_word(const std::function<void(std::string_view, NumberWord)>& visit);

// Takes the words of one number, one at a time:
//   number = "zero" | group (scale ["and"] group)* [scale]        the scales falling
//   group  = below-hundred | [below-hundred | "a"] "hundred" [["and"] below-hundred]
// "twelve hundred" is a first group only. An ordinal or a plural ends the number.
class NumberParser {
 public:
  // False if the number cannot go on with this word, which then changes nothing.
  bool take(NumberWord word);

  // Whether the words so far are a number: "two hundred and" is not.
  bool complete() const { return last_.is_number(); }
  Amount value() const { return closed_ + group_; }
  NumberWord last() const { return last_; }

 private:
  bool take_below_hundred(NumberWord word);
  bool take_scale(NumberWord word);

  Amount closed_ = 0;  // the groups that have had their scale
  uint32_t group_ = 0;
  uint8_t scale_ = UINT8_MAX;  // the exponent of the last scale
  NumberWord last_;
};

// How many of the words a listener hears as the first number, or 0. It is the longest that leaves
// the next number whole: "one hundred fifty | one hundred ten".
size_t first_number_length(std::span<const NumberWord> words);

}  // namespace verbeam::text

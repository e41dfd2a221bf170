#include "text/en/readings/numbers.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace verbeam::text {
namespace {

int small_value(std::string_view digits) { return static_cast<int>(value_of(digits)); }

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

Reading oh() { return say("oh") | rare(say("o") | "zero"); }

Reading below_hundred(int number) {
  if (number < 20) return kSmallNames[number];
  return number % 10 ? say(kTensNames[number / 10]) + kSmallNames[number % 10]
                     : kTensNames[number / 10];
}

// `hundreds` may pass nine: "sixty two hundred".
Reading with_hundreds(int hundreds, int rest, bool leading) {
  if (!hundreds) return below_hundred(rest);
  Reading count = below_hundred(hundreds);
  if (leading && hundreds == 1) count |= "a";
  return count + "hundred" + (rest ? maybe("and") + below_hundred(rest) : silence());
}

Reading by_thousands(std::string_view digits) {
  Reading words = silence();
  for (size_t at = 0; at < digits.size();) {
    const size_t scale = (digits.size() - at - 1) / 3, width = digits.size() - at - 3 * scale;
    const int group = small_value(digits.substr(at, width));
    if (group) {
      Reading part = with_hundreds(group / 100, group % 100, at == 0);
      if (at == 0 && scale && group == 1) part |= "a";
      if (at && group < 100) part = maybe(scale ? rare("and") : "and") + part;
      words += scale ? part + kScaleNames[scale] : part;
    }
    at += width;
  }
  return words;
}

// "1500000": one point five million.
Reading as_scaled_decimal(std::string_view digits) {
  const size_t scale = (digits.size() - 1) / 3, width = digits.size() - 3 * scale;
  const size_t significant = digits.find_last_not_of('0') + 1;
  if (scale < 2 || significant <= width || significant > width + 3) return {};
  return decimal(digits.substr(0, width), digits.substr(width, significant - width)) +
         kScaleNames[scale];
}

// One to four of the same digit: "five five", "double five".
Reading run_of(char digit, size_t count) {
  const Reading name = digit == '0' ? say("zero") | "oh" | rare("o") : kSmallNames[digit - '0'];
  const Reading pair = (name | rare("double")) + name;
  if (count == 3) return (name + pair) | rare(("triple" | ("double" + name)) + name);
  return count == 1 ? name : count == 2 ? pair : pair + pair;
}

// Made once, so that a long string of digits takes one node for each run.
struct DigitRuns {
  static constexpr size_t kLongest = 4;

  DigitRuns() {
    const Arena::Use use(arena);
    for (char digit = '0'; digit <= '9'; ++digit) {
      for (size_t count = 1; count <= kLongest; ++count)
        runs[digit - '0'][count - 1] = run_of(digit, count);
    }
  }

  Arena arena;
  Reading runs[10][kLongest];
};

}  // namespace

double value_of(std::string_view digits, int exponent) {
  double value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  if (!exponent) return value;
  // Dividing by an exact power rounds equal values alike, however they were written.
  return exponent > 0 ? value * std::pow(10.0, exponent) : value / std::pow(10.0, -exponent);
}

Reading cardinal(std::string_view digits) {
  digits = without_leading_zeros(digits);
  if (digits.size() > 3 * std::size(kScaleNames)) return {};
  if (digits == "0") return valued(0, say("zero") | rare(say("oh") | "o" | "nought" | "nil"));
  Reading words = by_thousands(digits);
  if (digits.size() == 4 && digits[1] != '0') {
    words |= with_hundreds(small_value(digits.substr(0, 2)), small_value(digits.substr(2)), false);
  }
  return valued(value_of(digits), words | rare(as_scaled_decimal(digits)));
}

Reading cardinal(int number) { return cardinal(std::to_string(number)); }

Reading two_digits(std::string_view digits) {
  const int number = small_value(digits);
  if (number >= 10) return below_hundred(number);
  return oh() + (number ? below_hundred(number) : oh());
}

Reading in_pairs(std::string_view digits) {
  if (digits.size() < 3 || digits.size() > 8 || digits[0] == '0' || digits.ends_with("000")) {
    return {};
  }
  size_t at = 2 - digits.size() % 2;
  Reading words = below_hundred(small_value(digits.substr(0, at)));
  for (; at < digits.size(); at += 2) {
    const std::string_view pair = digits.substr(at, 2);
    if (pair != "00") {
      words += two_digits(pair);
    } else if (digits.size() <= 4) {
      words += "hundred";
    } else {
      return {};
    }
  }
  return valued(value_of(digits), words);
}

Reading digit_by_digit(std::string_view digits) {
  static const auto* known = new DigitRuns;
  std::vector<Reading> runs;
  runs.reserve(digits.size());
  for (size_t at = 0; at < digits.size();) {
    const char digit = digits[at];
    size_t count = 1;
    while (count < DigitRuns::kLongest && at + count < digits.size() && digits[at + count] == digit)
      ++count;
    runs.push_back(known->runs[digit - '0'][count - 1]);
    at += count;
  }
  return valued(value_of(digits), sequence(runs));
}

Reading count_first(std::string_view digits) {
  if (digits.size() == 1) return cardinal(digits);
  const Reading pairs = in_pairs(digits);
  return cardinal(digits) | (digits.size() > 4 ? rare(pairs) : pairs) |
         rare(digit_by_digit(digits));
}

Reading pairs_first(std::string_view digits) {
  if (digits[0] == '0') return digits_first(digits);
  return in_pairs(digits) | cardinal(digits) | when(digits.size() > 1, digit_by_digit(digits));
}

Reading digits_first(std::string_view digits) {
  const Reading words = digit_by_digit(digits);
  if (digits.size() == 1) return words;
  if (digits[0] != '0') return words | in_pairs(digits) | cardinal(digits);
  // "0800": oh eight hundred. "05": five.
  const std::string_view rest = without_leading_zeros(digits);
  const Reading zeros = digit_by_digit(digits.substr(0, digits.size() - rest.size()));
  const Reading counted = when(rest.size() > 1, zeros + (in_pairs(rest) | cardinal(rest)));
  return words | rare(valued(value_of(digits), counted | when(digits.size() == 2, cardinal(rest))));
}

Reading year(std::string_view digits) {
  if (digits.size() == 2) return valued(value_of(digits), two_digits(digits));
  if (digits.size() == 4 && digits[1] == '0' && digits[2] == '0') return count_first(digits);
  return in_pairs(digits) | cardinal(digits) | rare(digit_by_digit(digits));
}

Reading ordinal(std::string_view digits) {
  digits = without_leading_zeros(digits);
  if (digits.size() > 3 * std::size(kScaleNames)) return {};
  Reading words = digits == "0" ? say("zero") : by_thousands(digits);
  if (digits == "100") words |= "hundred";
  if (digits.size() % 3 == 1 && value_of(digits) == std::pow(10.0, digits.size() - 1) &&
      digits.size() > 1) {
    words |= kScaleNames[digits.size() / 3];
  }
  if (digits.size() <= 4) words |= rare(in_pairs(digits));
  return valued(value_of(digits), inflected(words, ordinal_of));
}

Reading decimal(std::string_view whole, std::string_view fraction, bool label) {
  const bool below_one = value_of(whole) == 0;
  Reading before = whole.empty() ? maybe(rare("zero"))
                   : below_one   ? say("zero") | silence() | rare(say("oh") | "o" | "nought")
                                 : cardinal(whole) | rare(in_pairs(whole));
  if (!before) before = digit_by_digit(whole);
  Reading after = digit_by_digit(fraction);
  if (fraction.size() <= 3 && fraction.size() > 1 && fraction[0] != '0') {
    after |= rare(cardinal(fraction));
  }
  std::string_view significant = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (label && !significant.empty()) significant = fraction;
  if (!significant.empty() && significant != fraction) after |= rare(digit_by_digit(significant));
  Reading words = before + "point" + after;
  if (significant.empty()) words |= rare(cardinal(whole.empty() ? "0" : whole));
  if (significant == "5") {
    words |=
        below_one ? rare(say("half") + maybe(say("a") | "an")) : cardinal(whole) + "and a half";
  }
  if (!below_one && significant == "25") words |= rare(cardinal(whole) + "and a quarter");
  if (!below_one && significant == "75") words |= rare(cardinal(whole) + "and three quarters");
  const int places = static_cast<int>(fraction.size());
  return valued(value_of(std::string(whole) + std::string(fraction), -places), words);
}

Reading fraction(std::string_view numerator, std::string_view denominator, bool after_whole) {
  const bool one = numerator == "1";
  Reading count = cardinal(numerator), parts;
  const Reading over = count + "over" + cardinal(denominator);
  if (value_of(denominator) < 2) return over;
  if (denominator == "2") {
    parts = one ? "half" : "halves";
  } else {
    parts = when(denominator == "4", "quarter") | ordinal(denominator);
    if (!one) parts = inflected(parts, plural_of);
  }
  if (one) {
    const Reading article = denominator == "8" || denominator == "11" ? "an" : "a";
    count = after_whole ? article | count : count | article;
  }
  return (count + parts) | when(one && denominator == "2" && !after_whole, "half") | over;
}

std::string possessive_of(std::string_view word) { return std::string(word) + "'s"; }

int roman_value(std::string_view word) {
  constexpr std::pair<std::string_view, int> kParts[] = {
      {"m", 1000}, {"cm", 900}, {"d", 500}, {"cd", 400}, {"c", 100}, {"xc", 90}, {"l", 50},
      {"xl", 40},  {"x", 10},   {"ix", 9},  {"v", 5},    {"iv", 4},  {"i", 1}};
  if (word.find_first_not_of("ivxlcdm") != word.npos || word.size() > 15) return 0;
  int value = 0;
  std::string_view rest = word;
  for (const auto& [letters, worth] : kParts) {
    for (; rest.starts_with(letters); rest.remove_prefix(letters.size())) value += worth;
  }
  // Only the shortest spelling of a value is a numeral.
  std::string shortest;
  int left = value;
  for (const auto& [letters, worth] : kParts) {
    for (; left >= worth; left -= worth) shortest += letters;
  }
  return shortest == word ? value : 0;
}

}  // namespace verbeam::text

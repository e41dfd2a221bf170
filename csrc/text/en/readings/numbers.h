#pragma once

#include <string>
#include <string_view>

#include "text/en/number_parser.h"
#include "text/readings/reading.h"

// The English names of numbers. Each takes ASCII digits, and is empty if it has no such reading.
namespace verbeam::text {

// The value of `digits` times ten to the `exponent`.
double value_of(std::string_view digits, int exponent = 0);

// "6215": six thousand two hundred (and) fifteen, sixty two hundred fifteen.
Reading cardinal(std::string_view digits);
Reading cardinal(int number);
// "347": three forty seven. "1905": nineteen oh five.
Reading in_pairs(std::string_view digits);
// "007": zero zero seven, double oh seven.
Reading digit_by_digit(std::string_view digits);
// Any of the three above: as a count, as a year or house number, and as a code.
Reading count_first(std::string_view digits);
Reading pairs_first(std::string_view digits);
Reading digits_first(std::string_view digits);
Reading year(std::string_view digits);
// "05": oh five. "45": forty five.
Reading two_digits(std::string_view digits);
Reading ordinal(std::string_view digits);
// Either part may be empty. In a `label`, such as version 1.10, a last zero counts.
Reading decimal(std::string_view whole, std::string_view fraction, bool label = false);
// `after_whole` is for the "and a half" of a mixed number.
Reading fraction(std::string_view numerator, std::string_view denominator, bool after_whole);

std::string possessive_of(std::string_view word);

// The value of a well-formed Roman numeral in lower case, or 0.
int roman_value(std::string_view word);

}  // namespace verbeam::text

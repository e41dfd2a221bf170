#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/en/writing/speech.h"

// The ways that digits are said. Each function lists what may start at a word.
namespace verbeam::formatting::en {

struct Digits {
  size_t end;
  std::string digits;
  float cost = 0;
  NumberWord::Form form = kCardinal;
  int groups = 1;  // how many numbers were said to make it up
};

// "six thousand two hundred and fifteen", and each start of it that is a number too.
std::vector<Digits> counts_at(const Speech& speech, size_t at);
// "seven", "fifteen", "forty", "forty five"
std::vector<Digits> below_hundred_at(const Speech& speech, size_t at);
// "oh five", "fifteen", "forty", "forty five"
std::vector<Digits> two_digits_at(const Speech& speech, size_t at);
// "three forty seven", "nineteen oh five"
std::vector<Digits> pairs_at(const Speech& speech, size_t at);
// Groups of any kind in a row: "one eight hundred double five oh one ten".
std::vector<Digits> strings_at(const Speech& speech, size_t at);

// "1204500" as "1,204,500"
std::string grouped(std::string digits);
// "1990s", "1999's", or the digits of a number that is no plural
std::string with_plural_ending(const Speech& speech, const Digits& number);
int value_of(const Digits& digits);

// A number that can count or measure.
struct Quantity {
  std::string text() const;

  size_t end;
  std::string whole, fraction = {};
  // A scale that stays a word, such as "million".
  std::string_view scale = {};
  float cost = 0;
  bool negative = false;
  // Said in pairs or by digits, and so perhaps a count and another number.
  bool run_together = false;
  // Said as "two and a half".
  bool mixed = false;
  bool in_digits = false;
};

std::vector<Quantity> quantities_at(const Proposal& speech, size_t at);

}  // namespace verbeam::formatting::en

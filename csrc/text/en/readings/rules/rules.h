#pragma once

#include <optional>
#include <string>

#include "text/en/readings/scanner.h"

// Each rule offers the scanner the spans of its kind that start at a token.
namespace verbeam::text {

// counts.cc
void read_number(Scanner& text, int at);
void read_ordinal(Scanner& text, int at);

// roman.cc
void read_roman(Scanner& text, int at);

// amounts.cc
void read_amount(Scanner& text, int at);

// units.cc
void read_rate(Scanner& text, int at);

// paraphrases.cc
void read_paraphrase(Scanner& text, int at);

// dates.cc
void read_date(Scanner& text, int at);
void read_decade(Scanner& text, int at);

// times.cc
void read_time(Scanner& text, int at);

// addresses.cc
void read_telephone(Scanner& text, int at);
void read_web_address(Scanner& text, int at);
void read_address_word(Scanner& text, int at);

// words.cc
void read_abbreviation(Scanner& text, int at);
void read_word(Scanner& text, int at);

// marks.cc
void read_tag(Scanner& text, int at);
void read_mark(Scanner& text, int at);

// A number as it is written: "1,234.50", ".5", "200 000".
struct Numeral {
  int end;
  std::string whole;
  std::string_view fraction;
  bool grouped;
};

std::optional<Numeral> numeral_at(const Scanner& text, int at);
// Whether the token is "st", "nd", "rd" or "th" on the end of digits.
bool ordinal_suffix(const Scanner& text, int at);
// Whether the token is a hyphen or a minus sign that makes what follows negative.
bool minus_sign(const Scanner& text, int at);
// Whether the token is the slash of "BP 120/80" or "120/80 mmHg".
bool blood_pressure(const Scanner& text, int slash);
// Whether the slash stands between two single digits that can only be a fraction.
bool plain_fraction(const Scanner& text, int slash);
// The names of a unit that follows a number in words ("twenty MW"), if the text has cases.
Reading unit_after_words(const Scanner& text, int at);
// Whether a street's name starts here: "N 1st St", "San Tomas Expressway".
bool street_follows(const Scanner& text, int at);
// Whether one of `roles` stands just before the token, marks such as ":" and "#" aside.
bool cued(const Scanner& text, int at, uint32_t roles);

inline bool looks_like_year(const Token& token) {
  return token.digits() && token.size() == 4 && token.text >= "1000" && token.text < "2100";
}

}  // namespace verbeam::text

#pragma once

#include "text/en/writing/numerals.h"

// Each rule offers the candidates of its kind that start at a word.
namespace verbeam::formatting::en {

// amounts.cc: cardinals, decimals, money, measures, and ranges of them
void write_amounts(Proposal& speech, size_t at);

// counts.cc
void write_ordinals(Proposal& speech, size_t at);
void write_fractions(Proposal& speech, size_t at);
void write_scores(Proposal& speech, size_t at);

// calendar.cc
void write_times(Proposal& speech, size_t at);
void write_dates(Proposal& speech, size_t at);

// identifiers.cc
void write_digit_strings(Proposal& speech, size_t at);
void write_codes(Proposal& speech, size_t at);
void write_letters(Proposal& speech, size_t at);
void write_versions(Proposal& speech, size_t at);
// In the groups of its country, if its start and length show one.
std::string as_telephone(const std::string& digits);

// addresses.cc: those that have their domain's dot at this word
void write_addresses(Proposal& speech, size_t dot);

// private_numbers.cc
inline constexpr size_t kShortestTelephone = 7, kLongestTelephone = 15;
// What a number's own form says of it.
enum class Appearance { kAnyNumber, kDigitString, kTelephone };
// "card", "telephone" or "digits", for a number that starts here and that users may hide; or null.
const char* private_kind(const Speech& speech, size_t at, size_t digits, Appearance appearance);
// For each word of a whole text, its kind if it is part of such a number, or null.
std::vector<const char*> private_numbers(const Speech& speech);

// Whether a street's name follows, so that the number before it is a house's.
bool street_follows(const Speech& speech, size_t at);

}  // namespace verbeam::formatting::en

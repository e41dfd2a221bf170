#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

// The parts of an amount: its number and its unit.
namespace verbeam::text {

struct Quantity {
  int end;
  Kind kind;
  Reading reading;
  double value;
  std::optional<Numeral> numeral = {};  // Unless it has a fraction bar or a scale word.

  bool one() const { return value == 1 && kind == Kind::kCardinal; }
};

struct Ratio {
  int end;
  std::string numerator, denominator;
  double value() const { return value_of(numerator) / std::max(value_of(denominator), 1e-9); }
};

struct Unit {
  int end;
  Reading singular, plural;
  bool usual;
  Reading names = {};  // Of the unit itself, without a power or a rate.
};

// "3/4" or "¾".
std::optional<Ratio> ratio_at(const Scanner& text, int at);
// Whether the number continues a name, as in "B2" or "MIG-25".
bool in_code(const Scanner& text, int at);
// "24/7", "9/11", "50/50", "12/2024" and "2019/20" are pairs of numbers.
bool likely_a_pair(const Scanner& text, int at, const Ratio& ratio);
// "3/4" or "2 1/2".
std::optional<Quantity> fraction_at(const Scanner& text, int at);
std::optional<Quantity> number_at(const Scanner& text, int at);
// A number, or a fraction that cannot be a rate.
std::optional<Quantity> quantity_at(const Scanner& text, int at);
// Takes in a scale word: "million", or with `short_forms` also "m" and "bn".
Quantity scaled(const Scanner& text, Quantity quantity, bool short_forms);

// "/kg" or "/month".
std::optional<Unit> rate_at(const Scanner& text, int at);
// "km", "m²" or "km/h".
std::optional<Unit> unit_at(const Scanner& text, int at);

}  // namespace verbeam::text

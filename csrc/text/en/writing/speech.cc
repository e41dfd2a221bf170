#include "text/en/writing/speech.h"

#include <algorithm>
#include <cmath>

#include "base/ascii.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

// Below this, silence is only that of fluent speech.
constexpr float kFluentPause = 0.25f;
// Few take more tablets or puffs than this at a time.
constexpr int kLargestDose = 4;

std::string_view denominator_of(std::string_view word) {
  return word == "second" ? "s" : word == "minute" ? "min" : word == "hour" ? "h" : "";
}

}  // namespace

Speech::Speech(std::span<const HeardWord> text, size_t first, size_t last)
    : first_(first), words_(text.subspan(first, last - first)) {
  senses_.reserve(words_.size());
  for (const HeardWord& word : words_) senses_.push_back(&sense_of(word.key));
}

bool Speech::is_any(size_t at, std::initializer_list<std::string_view> keys) const {
  return std::ranges::find(keys, key(at)) != keys.end();
}

bool Speech::cued(size_t at, uint32_t flags, size_t within) const {
  for (size_t back = 1; back <= within; ++back) {
    if (has(at - back, flags)) return true;
  }
  return false;
}

size_t Speech::past_meridiem(size_t at) const {
  if (is_any(at, {"am", "pm", "a.m", "p.m"})) return at + 1;
  return is_any(at, {"a", "p"}) && key(at + 1) == "m" ? at + 2 : at;
}

void Speech::add_simple_units(size_t at, std::vector<Unit>& units) const {
  const bool square = key(at) == "square", raised = square || key(at) == "cubic";
  size_t longest = 0;
  for (const UnitName& name : sense(at + raised).units) {
    size_t end = at + raised;
    const auto said = [&](std::string_view word) { return key(end++) == word; };
    if (!std::ranges::all_of(name.words, said)) continue;
    if (end < longest) break;
    longest = end;
    std::string symbol(name.symbol);
    if (raised) {
      const bool imperial = symbol == "mi" || symbol == "ft" || symbol == "yd";
      if (!imperial && !symbol.ends_with('m')) continue;
      symbol = imperial ? (square ? "sq " : "cu ") + symbol : symbol + (square ? "²" : "³");
    }
    units.push_back({end, std::move(symbol), name.symbol, name.currency, name.singular});
  }
}

std::vector<Unit> Speech::units_at(size_t at) const {
  std::vector<Unit> units;
  add_simple_units(at, units);
  // "142 per square kilometer"
  if (key(at) == "per" && key(at + 1) == "square") units.push_back({at, "", "/", false, false});
  for (size_t i = 0; i < units.size(); ++i) {
    const Unit over = units[i];
    if (over.currency || over.symbol == "%" || over.symbol.size() > 16) continue;
    const bool an_hour = key(over.end) == "an" && key(over.end + 1) == "hour";
    if (key(over.end) != "per" && !an_hour) continue;
    std::vector<Unit> under;
    add_simple_units(over.end + 1, under);
    if (const std::string_view time = denominator_of(key(over.end + 1)); !time.empty()) {
      under.push_back({over.end + 2, std::string(time), time, false, true});
    }
    for (const Unit& unit : under) {
      if (unit.currency || unit.symbol == "%") continue;
      // A half-written rate, as in "mg per deciliter", is of no use.
      units[i] = {unit.end, over.symbol + "/" + unit.symbol, over.base, false, over.singular};
      --i;
      break;
    }
  }
  std::erase_if(units, [](const Unit& unit) { return unit.symbol.empty(); });
  return units;
}

bool Speech::measures_one(size_t at) const {
  if (has(at, kSpan)) return !is_point(at) || !number(at + 1).is_number();
  return std::ranges::any_of(units_at(at), &Unit::singular);
}

bool Speech::measures_many(size_t at) const {
  return has(at, kSpans) || (!units_at(at).empty() && !measures_one(at));
}

bool Speech::is_numbered(size_t at) const {
  return has(at - 1, kStage) &&
         !is_any(at - 2, {"a", "per", "each", "every", "the", "last", "next", "this"});
}

bool comma_within_number(std::span<const HeardWord> words, size_t before) {
  const auto number = [&](size_t at) {
    const bool reached =
        at < words.size() && (at <= before + 1 || words[at - 1].after < HeardWord::kComma);
    return reached ? sense_of(words[at].key).number : NumberWord{};
  };
  const NumberWord scale = number(before);
  if (!scale.is(kScale)) return false;
  size_t at = before + 1;
  while (at < before + 3 && number(at).rank >= kUnit && number(at).rank <= kTens) ++at;
  return at > before + 1 && number(at).rank >= kHundred && number(at).exponent < scale.exponent;
}

float Proposal::cost_of_merging(size_t first, size_t last) const {
  if (is_numbered(first) && measures_many(last)) return 30;
  if (is_any(first - 1, {"a", "an"}) || !measures_one(last)) return 0;
  // Voltages are said in pairs as a rule.
  return key(first - 1) == "the" || key(last) == "volt" ? 4 : 30;
}

// What follows a number shows whether it can be of that shape.
float Proposal::cost_in_place(size_t first, size_t last, Shape shape) const {
  float cost = 0;
  if (shape != Shape::kTime && shape != Shape::kRange && key(last) != "am" &&
      past_meridiem(last) > last && number(last - 1).is_number()) {
    cost += 5;
  }
  const bool run_together = shape == Shape::kDigits || shape == Shape::kTelephone ||
                            shape == Shape::kTime || shape == Shape::kPrice ||
                            shape == Shape::kScore || shape == Shape::kRatio;
  if (run_together || (shape == Shape::kDate && number(first).is_number())) {
    // A year may name what follows: "the twenty twenty year end".
    cost += std::min(cost_of_merging(first, last), shape == Shape::kDate ? 4 : INFINITY);
    if (shape != Shape::kDigits && key(last) != "hours" && measures_many(last)) cost += 10;
  }
  // A small count stays a word before another number: "five 750 mg tablets".
  if (shape == Shape::kCardinal && last == first + 1 && is(first, kUnit) &&
      number(last).rank >= kUnit)
    cost += 8;
  // "the twelfth one"
  if (last == first + 1 && key(first) == "one" && number(first - 1).form == kOrdinal) cost += 12;
  // A long string seldom breaks off in the middle of a run of numbers.
  if ((shape == Shape::kTelephone || shape == Shape::kDigits) && last >= first + 5) {
    cost += 4 * (number(last).is_number() && number(last + 1).is_number());
    cost += 4 * (number(first - 1).is_number() && number(first - 2).is_number());
  }
  // People pause within a string of digits, but not within an amount.
  const bool dictated = shape == Shape::kTelephone || shape == Shape::kCode ||
                        shape == Shape::kPostcode || shape == Shape::kSpelling ||
                        shape == Shape::kElectronic ||
                        (shape == Shape::kDigits && last > first + 3);
  for (size_t at = first; at + 1 < last; ++at) {
    const float pause = heard(at).pause - (dictated ? 1.5f : kFluentPause);
    // After "thousand" or "point", more is to come.
    const bool expects_more = number(at).rank >= kHundred || !number(at).is_number();
    if (pause > 0 && number(at + 1).is_number())
      cost += std::min(pause * (dictated || expects_more ? 8 : 40), 40.f);
  }
  return cost;
}

// "lisinopril twenty | one tablet", "metformin five hundred | two tablets daily"
bool Proposal::may_end_in_dose(size_t first, size_t last) const {
  if (last < first + 2 || !is(last - 1, kUnit) || !number(last - 2).is_number()) return false;
  if (has(last, kDose)) return key(last - 1) == "one" && !is_any(first - 1, {"a", "an", "the"});
  return has(last, kDoses) && number(last - 1).small <= kLargestDose &&
         (has(last + 1, kHowOften | kLetter) || is(last - 2, kHundred) ||
          number(first - 1).is_number());
}

// "twenty | five gallon buckets", "forty | five dollar bills"
bool Proposal::may_start_with_count(size_t first, size_t last) const {
  size_t end = first;
  while (end < last && number(end).rank != kNone) ++end;
  if (end < first + 2 || !is(end - 1, kUnit) || number(end - 2).rank < kTens ||
      heard(end - 2).after == HeardWord::kHyphen || number(first - 1).is_number()) {
    return false;
  }
  return measures_one(end) && has(end + 1, kContainers);
}

bool Proposal::may_end(size_t end) const {
  return !tied(end - 1) ||
         (is(end - 1, kTens) && number(end).rank == kUnit && number(end).form <= kOrdinal &&
          heard(end - 1).after != HeardWord::kHyphen);
}

Candidate& Proposal::offer(size_t first, size_t last, Shape shape, float cost, std::string text) {
  // These signs are always written, so that digits before such a word can only be the user's.
  const bool bare = is_digit(text.back()) || text.ends_with("illion");
  const bool leaves_sign = bare && is_any(last, {"dollars", "euros", "percent"});
  if (last - first > kLongestSpan || leaves_sign || !may_end(last)) return refused_;
  candidates_.push_back({place(first), place(last), shape, cost + cost_in_place(first, last, shape),
                         std::move(text), names_of(shape).kind});
  candidates_.back().ambiguous = may_end_in_dose(first, last) || may_start_with_count(first, last);
  for (size_t at = first; at < last; ++at) {
    if (number(at).exponent >= 6) candidates_.back().scale = key(at);
  }
  return candidates_.back();
}

}  // namespace verbeam::formatting::en

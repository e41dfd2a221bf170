#include "text/en/writing/numerals.h"

#include <algorithm>

#include "base/ascii.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

// Only "hundred" lets a string be read in two ways, and no real one has many.
constexpr size_t kMostStrings = 128;
constexpr float kBreath = 0.4f;  // in seconds

char digit_of(const Speech& speech, size_t at) { return char('0' + speech.number(at).small); }

// One group of a string.
std::vector<Digits> groups_at(const Speech& speech, size_t at) {
  const int repeats = speech.sense(at).repeats;
  if (repeats) {
    if (!speech.is_digit_word(at + 1)) return {};
    return {{at + 2, std::string(repeats, digit_of(speech, at + 1)), 0, kCardinal, repeats}};
  }
  if (speech.is(at, kZero)) return {{at + 1, "0"}};
  if (speech.number(at).rank < kUnit || speech.number(at).rank > kTens) return {};
  // With a breath in it, "twenty seven" is 20 and 7.
  const auto pauses = [&](size_t word) { return speech.heard(word).pause >= kBreath; };
  const auto hundreds_go_on = [&](size_t word) {
    return speech.is(word, kHundred) && !pauses(word) &&
           (speech.is(word + 1, kTeen) || speech.is(word + 1, kTens));
  };
  std::vector<Digits> groups = counts_at(speech, at);
  std::erase_if(groups, [&](const Digits& group) {
    const bool stops_short =
        speech.is(group.end, kHundred) ||
        (speech.is(group.end - 1, kScale) && speech.is(group.end + 1, kHundred) &&
         !pauses(group.end - 1)) ||
        (speech.is(group.end - 1, kTens) && speech.is(group.end, kUnit) && !pauses(group.end - 1));
    return group.form != kCardinal || group.digits.size() > 5 || stops_short;
  });
  for (Digits& group : groups) {
    // Within a string, "eight hundred five" is 800 and 5. With "and" it is 805, and "four hundred
    // sixty" is 460.
    const bool round = speech.number(group.end - 1).rank >= kHundred;
    bool whole = round || group.digits.size() == 2;
    for (size_t i = at; i < group.end; ++i)
      whole |= speech.is(i, kAnd) || (i + 1 < group.end && hundreds_go_on(i));
    group.cost = group.digits.size() == 1 ? 0 : whole ? 0.1f : 5;
    const bool is_dialling_code = group.digits == "800" || group.digits == "900";
    if (hundreds_go_on(group.end - 1) && !is_dialling_code) group.cost += 5;
    if (group.end > at + 1 && speech.is(group.end - 2, kTens) && pauses(group.end - 2))
      group.cost += 5;
    if (speech.is(group.end - 1, kScale) && speech.number(group.end).rank >= kUnit) group.cost += 3;
  }
  return groups;
}

bool names_a_part(const Speech& speech, size_t at) {
  const NumberWord word = speech.number(at);
  return speech.is_any(at, {"half", "quarter", "quarters"}) || word.form == kParts ||
         (word.form == kOrdinal && word.small > 2);
}

void add_wholes(const Proposal& speech, size_t at, std::vector<Quantity>& found) {
  for (Digits& count : counts_at(speech, at)) {
    const bool exclaims = speech.is_any(at, {"oh", "o"}) && !speech.is_point(count.end);
    // "half | a million" is no million.
    const bool is_part =
        speech.is(at, kArticle) && (speech.is_any(at - 1, {"half", "quarter"}) ||
                                    (speech.key(at - 1) == "of" && names_a_part(speech, at - 2)));
    if (count.form != kCardinal || exclaims || is_part) continue;
    Quantity& quantity = found.emplace_back(count.end, std::move(count.digits));
    quantity.cost = count.cost;
    // The "a" of "a hundred dollar bill" is the bill's.
    if (speech.measures_one(count.end) && speech.is(at, kArticle)) quantity.cost += 4;
    if (speech.measures_one(count.end) && speech.is(at - 1, kArticle)) quantity.cost = 0;
    const NumberWord last = speech.number(count.end - 1);
    if (last.exponent >= 6 && quantity.whole.size() <= last.exponent + 4u) {
      bool one_scale = true;
      for (size_t i = at; i + 1 < count.end; ++i)
        one_scale &= speech.number(i).exponent < last.exponent;
      if (one_scale) {
        quantity.whole.resize(quantity.whole.size() - last.exponent);
        quantity.scale = speech.key(count.end - 1);
      }
    }
  }
  const auto add_run = [&](const Digits& run, float cost) {
    found.push_back({.end = run.end, .whole = run.digits, .cost = cost, .run_together = true});
  };
  for (const Digits& pairs : pairs_at(speech, at)) {
    if (pairs.form == kCardinal) add_run(pairs, 1);
  }
  // "one one eight point seven", "one zero thousand", "one zero kilometers"
  Digits run{at, ""};
  while (speech.is_digit_word(run.end) && run.digits.size() < 5 && speech.is(at, kUnit)) {
    run.digits += digit_of(speech, run.end++);
  }
  const bool is_pairs = run.digits.size() == 3 && run.digits[1] == '0' && run.digits[2] != '0';
  if (run.digits.size() > 1 && !is_pairs)
    add_run(run, run.digits.size() == 2 && run.digits[1] != '0' ? 4 : 1);
}

// What may follow a whole number: "point five", "and a half".
void add_fractions(const Speech& speech, Quantity whole, std::vector<Quantity>& found) {
  const size_t at = whole.end;
  if (speech.is_point(at)) {
    for (const Digits& digits : strings_at(speech, at + 1)) {
      if (digits.digits.size() > 24) break;
      // The scale of "two point five thousand" is the whole number's.
      if (speech.number(digits.end - 1).rank >= kHundred) continue;
      if (speech.is(at + 2, kScale) && digits.end > at + 2) continue;
      Quantity& decimal = found.emplace_back(whole);
      decimal.end = digits.end, decimal.fraction = digits.digits;
      const bool digit_by_digit = digits.digits.size() == size_t(digits.groups);
      decimal.cost += digit_by_digit ? 0 : digits.groups == 1 ? 0.3f + digits.cost : 3;
    }
  } else if (speech.key(at) == "and" && !whole.run_together && !speech.is(at - 1, kScale)) {
    const bool one = speech.is_any(at + 1, {"a", "one"});
    whole.fraction = one && speech.key(at + 2) == "half"                                 ? "5"
                     : one && speech.key(at + 2) == "quarter"                            ? "25"
                     : speech.key(at + 1) == "three" && speech.key(at + 2) == "quarters" ? "75"
                                                                                         : "";
    whole.end += 3, whole.mixed = true;
    if (!whole.fraction.empty()) found.push_back(whole);
  }
}

// A scale after a decimal or a run of digits: "two point five million", "one fifty thousand".
void add_scale(const Speech& speech, Quantity number, std::vector<Quantity>& found) {
  const NumberWord scale = speech.number(number.end);
  const bool counted = number.fraction.empty() && !number.run_together && !number.in_digits;
  if (!speech.has(number.end, kLooseScale) && (counted || !scale.is(kScale))) return;
  if (scale.exponent == 3 && number.fraction.empty() && !number.in_digits) {
    number.whole += "000";
    // "one one thousand five hundred"
    if (speech.is(number.end + 1, kUnit) && speech.is(number.end + 2, kHundred)) {
      number.whole.end()[-3] = digit_of(speech, number.end + 1);
      number.end += 2;
    }
  } else {
    number.scale = speech.key(number.end);
  }
  ++number.end;
  number.cost += number.run_together;
  found.push_back(number);
}

bool is_numeral(std::string_view key) {
  return !key.empty() && is_digit(key.front()) && is_digit(key.back()) &&
         key.find_first_not_of("0123456789.,") == key.npos;
}

}  // namespace

std::vector<Digits> counts_at(const Speech& speech, size_t at) {
  std::vector<Digits> found;
  const NumberWord first = speech.number(at);
  const float cost = first.rank >= kHundred ? 3 : first.rank == kArticle ? 0.3f : 0;
  // The word before may be the scale's count: "several hundred", "a couple of thousand".
  const bool uncounted =
      at == 0 || (speech.has(at - 1, kFunctionWord) && speech.key(at - 1) != "of");
  if (first.rank >= kHundred && (first.exponent > 3 || !uncounted)) return found;
  text::NumberParser parser;
  for (size_t end = at; parser.take(speech.number(end));) {
    ++end;
    if (!parser.complete()) continue;
    found.push_back({end, text::digits_of(parser.value()), cost, parser.last().form});
  }
  return found;
}

std::vector<Digits> below_hundred_at(const Speech& speech, size_t at) {
  const NumberWord first = speech.number(at), second = speech.number(at + 1);
  if (first.rank < kUnit || first.rank > kTens) return {};
  std::vector<Digits> found{{at + 1, std::to_string(first.small), 0, first.form}};
  if (first.is(kTens) && second.rank == kUnit) {
    found.push_back({at + 2, std::to_string(first.small + second.small), 0, second.form});
  }
  return found;
}

std::vector<Digits> two_digits_at(const Speech& speech, size_t at) {
  if (speech.number(at).rank >= kTeen) return below_hundred_at(speech, at);
  const NumberWord unit = speech.number(at + 1);
  if (!speech.is(at, kZero) || unit.rank != kUnit) return {};
  return {{at + 2, "0" + std::to_string(unit.small), 0, unit.form}};
}

std::vector<Digits> pairs_at(const Speech& speech, size_t at) {
  std::vector<Digits> found;
  for (const Digits& high : below_hundred_at(speech, at)) {
    if (high.form != kCardinal) continue;
    for (const Digits& low : two_digits_at(speech, high.end)) {
      found.push_back({low.end, high.digits + low.digits, 0, low.form, 2});
    }
  }
  return found;
}

std::vector<Digits> strings_at(const Speech& speech, size_t at) {
  std::vector<Digits> found{{at, "", 0, kCardinal, 0}};
  for (size_t i = 0; i < found.size() && found.size() < kMostStrings; ++i) {
    size_t next = found[i].end;
    const bool hesitates = found[i].groups >= 2 && speech.has(next, kFiller);
    next += hesitates;
    if (next - at >= kLongestSpan) continue;
    for (const Digits& group : groups_at(speech, next)) {
      const Digits& head = found[i];
      found.push_back({group.end, head.digits + group.digits,
                       head.cost + group.cost + 0.3f * hesitates, kCardinal,
                       head.groups + group.groups});
    }
  }
  found.erase(found.begin());
  return found;
}

std::string grouped(std::string digits) {
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string with_plural_ending(const Speech& speech, const Digits& number) {
  if (number.form != kPlural) return number.digits;
  return number.digits + (speech.key(number.end - 1).ends_with("'s") ? "'s" : "s");
}

int value_of(const Digits& digits) {
  return digits.digits.size() > 9 ? INT32_MAX : std::stoi(digits.digits);
}

std::string Quantity::text() const {
  std::string written = in_digits ? whole : grouped(whole.empty() ? "0" : whole);
  if (!fraction.empty()) written += "." + fraction;
  if (!scale.empty()) (written += ' ') += scale;
  return written;
}

std::vector<Quantity> quantities_at(const Proposal& speech, size_t at) {
  std::vector<Quantity> found;
  const bool negative = speech.is_any(at, {"minus", "negative"});
  const size_t start = at + negative;
  if (is_numeral(speech.key(start)) && !negative) {
    found.push_back({.end = at + 1, .whole = std::string(speech.key(at)), .in_digits = true});
  } else if (speech.key(start) == "point") {
    if (has_digit(speech.key(start - 1))) return found;
    // After a number, "point" goes on with it.
    const float cost =
        speech.number(start - 1).is_number() && speech.number(start - 1).form == kCardinal ? 8
                                                                                           : 0.5f;
    add_fractions(speech, {.end = start, .whole = "", .cost = cost}, found);
  } else {
    add_wholes(speech, start, found);
    for (size_t i = 0, count = found.size(); i < count; ++i) {
      if (found[i].scale.empty()) add_fractions(speech, found[i], found);
    }
  }
  for (size_t i = 0, count = found.size(); i < count; ++i) {
    if (found[i].scale.empty()) add_scale(speech, found[i], found);
  }
  std::erase_if(found, [&](const Quantity& quantity) { return speech.tied(quantity.end - 1); });
  for (Quantity& quantity : found) {
    quantity.negative = negative;
    // "plus or minus five", "ten minus five"
    if (negative)
      quantity.cost += speech.key(at - 2) == "plus" ? 30 : 2 * speech.number(at - 1).is_number();
  }
  return found;
}

}  // namespace verbeam::formatting::en

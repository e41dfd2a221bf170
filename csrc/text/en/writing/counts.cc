// Ordinals, Roman numerals, fractions, scores and ratios.

#include <algorithm>
#include <numeric>

#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

std::string with_suffix(const std::string& digits) {
  const bool teen = digits.size() > 1 && digits.end()[-2] == '1';
  const char last = teen ? '0' : digits.back();
  return grouped(digits) + (last == '1' ? "st" : last == '2' ? "nd" : last == '3' ? "rd" : "th");
}

void offer_roman(Proposal& speech, size_t first, const Digits& number, float cost) {
  constexpr const char* kUnits[] = {"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"};
  const int value = value_of(number);
  if (value < 1 || value > 39 || speech.tied(number.end - 1)) return;
  speech.offer(first, number.end, Shape::kRoman, cost,
               std::string(value / 10, 'X') + kUnits[value % 10]);
}

struct Fraction {
  size_t end;
  std::string over, under;
};

// "a half", "three quarters", "five sixteenths"
std::vector<Fraction> fractions_at(const Speech& speech, size_t at) {
  std::vector<Fraction> found;
  std::vector<Digits> counts = counts_at(speech, at);
  if (speech.is_any(at, {"a", "an"})) counts = {{at + 1, "1"}};
  for (const Digits& count : counts) {
    if (count.form != kCardinal || speech.is_any(at, {"oh", "o"})) continue;
    const bool one = count.digits == "1";
    if (speech.key(count.end) == (one ? "half" : "halves"))
      found.push_back({count.end + 1, count.digits, "2"});
    if (speech.key(count.end) == (one ? "quarter" : "quarters"))
      found.push_back({count.end + 1, count.digits, "4"});
    for (const Digits& parts : counts_at(speech, count.end)) {
      // "three eighth inch" has a singular too.
      const bool fits = parts.form == kParts
                            ? !one
                            : parts.form == kOrdinal && (one || speech.measures_one(parts.end));
      if (fits && value_of(parts) > 2) found.push_back({parts.end, count.digits, parts.digits});
    }
  }
  return found;
}

// One side of a score.
std::vector<Digits> sides_at(const Speech& speech, size_t at) {
  if (speech.is_any(at, {"nil", "love", "nothing", "zip"})) return {{at + 1, "0"}};
  std::vector<Digits> sides = counts_at(speech, at);
  for (Digits& pairs : pairs_at(speech, at)) {
    pairs.cost = pairs.digits.size() == 3 && pairs.digits[0] <= '2' ? 0.5f : 3;
    sides.push_back(pairs);
  }
  std::erase_if(
      sides, [&](const Digits& side) { return side.form != kCardinal || side.digits.size() > 3; });
  return sides;
}

// "six four three six" is two sets, and "four two three one" a formation.
void write_runs_of_sides(Proposal& speech, size_t at) {
  std::vector<int> sides;
  for (size_t end = at; sides.size() < 10;) {
    if (!speech.is_digit_word(end) && speech.key(end) != "love" && !speech.is(end, kTeen)) break;
    sides.push_back(speech.number(end++).small);
    if (sides.size() < 3) continue;
    bool are_sets = sides.size() % 2 == 0;
    for (size_t i = 0; are_sets && i < sides.size(); i += 2) {
      are_sets = std::max(sides[i], sides[i + 1]) >= 6 && sides[i] != sides[i + 1];
    }
    const bool is_formation = std::reduce(sides.begin(), sides.end()) == 10;
    if (!are_sets && !is_formation && sides.size() > 3) continue;
    std::string text;
    for (size_t i = 0; i < sides.size(); ++i) {
      (text += i == 0 ? "" : are_sets && i % 2 == 0 ? ", " : "-") += std::to_string(sides[i]);
    }
    speech.offer(at, end, Shape::kScore, are_sets || is_formation ? 0 : 2, text);
  }
}

}  // namespace

void write_ordinals(Proposal& speech, size_t at) {
  if (speech.key(at) == "the") {
    for (const Digits& count : below_hundred_at(speech, at + 1)) {
      if (count.form == kOrdinal && at > 0)
        offer_roman(speech, at, count, speech.has(at - 1, kRegnal) ? 0 : 2);
    }
    return;
  }
  for (const Digits& count : counts_at(speech, at)) {
    if (count.form == kOrdinal && !speech.is(at, kArticle)) {
      speech.offer(at, count.end, Shape::kOrdinal, count.end == at + 1 ? 0 : count.cost,
                   with_suffix(count.digits));
    } else if (count.form == kCardinal && speech.has(at - 1, kNumbered)) {
      offer_roman(speech, at, count, speech.key(at - 1) == "war" ? 0 : 2);
    }
  }
  // "one twenty fifth street"
  for (const Digits& pairs : pairs_at(speech, at)) {
    if (pairs.form == kOrdinal && pairs.digits.size() == 3) {
      speech.offer(at, pairs.end, Shape::kOrdinal, 1.5f, with_suffix(pairs.digits));
    }
  }
}

void write_fractions(Proposal& speech, size_t at) {
  const bool negative = speech.is_any(at, {"minus", "negative"});
  for (const Fraction& part : fractions_at(speech, at + negative)) {
    const bool proper =
        std::pair(part.over.size(), part.over) < std::pair(part.under.size(), part.under);
    const float cost = (speech.is_any(at, {"a", "an"}) ? 2 : 0) + (proper ? 0 : 1);
    speech.offer(at, part.end, Shape::kFraction, cost,
                 (negative ? "-" : "") + part.over + "/" + part.under);
  }
  for (const Digits& whole : counts_at(speech, at)) {
    if (whole.form != kCardinal || speech.key(whole.end) != "and") continue;
    // "two million and a half" has half a million.
    if (speech.is(whole.end - 1, kScale)) continue;
    for (const Fraction& part : fractions_at(speech, whole.end + 1)) {
      if (speech.tied(part.end - 1)) continue;
      const std::string plain = part.over + "/" + part.under;
      const std::string rest = plain == "1/2"   ? "½"
                               : plain == "1/4" ? "¼"
                               : plain == "3/4" ? "¾"
                                                : " " + plain;
      speech.offer(at, part.end, Shape::kFraction, whole.cost, grouped(whole.digits) + rest);
    }
  }
}

void write_scores(Proposal& speech, size_t at) {
  for (const Digits& left : sides_at(speech, at)) {
    if (!speech.may_end(left.end)) continue;
    const float unusual = left.cost + (speech.tied(left.end - 1) ? 3 : 0);
    const bool slash = speech.is_any(left.end, {"over", "slash"});
    for (const Digits& right : sides_at(speech, left.end + slash)) {
      if (!speech.number(at).is_number() && !speech.number(left.end).is_number()) continue;
      const float cost = unusual + right.cost;
      const std::string ratio = left.digits + "/" + right.digits;
      if (slash) {
        speech.offer(at, right.end, Shape::kRatio, cost - 0.5f, ratio);
        continue;
      }
      speech.offer(at, right.end, Shape::kScore, cost + 0.3f, left.digits + "-" + right.digits);
      const bool idiom = ratio == "24/7" || ratio == "9/11";
      if (ratio.size() <= 5 && speech.number(right.end - 1).is_number())
        speech.offer(at, right.end, Shape::kRatio, cost + (idiom ? 0 : 2), ratio);
    }
  }
  write_runs_of_sides(speech, at);
}

}  // namespace verbeam::formatting::en

// amount  = quantity [unit] | quantity currency [["and"] two-digits [coin]]
// range   = quantity ("to" | "and" | "or" | "through") amount, sharing its unit and its scale

#include <algorithm>

#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

std::string signed_text(const Quantity& quantity) {
  return (quantity.negative ? "-" : "") + quantity.text();
}

bool is_attached(std::string_view symbol) {
  return symbol == "%" || symbol.starts_with("°") || symbol.starts_with('/');
}

std::string text_of(Quantity quantity, const Unit& unit) {
  if (!unit.currency)
    return signed_text(quantity) + (is_attached(unit.symbol) ? "" : " ") + unit.symbol;
  if (quantity.fraction.size() == 1 && quantity.scale.empty()) quantity.fraction += '0';
  return (quantity.negative ? "-" : "") + unit.symbol + quantity.text();
}

// Of reading the quantity as a measure in that unit.
float cost_with(const Proposal& speech, size_t at, const Quantity& quantity, const Unit& unit) {
  float cost = quantity.cost - (unit.currency || unit.symbol == "%" ? 1 : 0.3f);
  // "10 pounds" is right for money and for weight, so either symbol must be sure.
  if (unit.base == "£" || unit.base == "lb") cost += 1.8f;
  if (quantity.run_together) cost += speech.cost_of_merging(at, quantity.end);
  return cost;
}

// With nothing to go by, the tagger is sure that pounds are money, as in most of its texts. So an
// amount that could be a weight keeps the word, unless a word of trade is near.
Unit as_written(const Speech& speech, const Quantity& quantity, Unit unit) {
  constexpr size_t kWordsBefore = 12, kWordsAfter = 4;
  const bool may_be_weight = unit.base == "£" && unit.end == quantity.end + 1 &&
                             quantity.scale.empty() && quantity.whole.size() <= 3;
  if (may_be_weight && !speech.cued(unit.end + kWordsAfter, kTrade, kWordsBefore + kWordsAfter)) {
    unit.symbol = speech.key(quantity.end), unit.currency = false;
  }
  return unit;
}

void write_bare(Proposal& speech, size_t at, const Quantity& quantity) {
  const bool whole = quantity.fraction.empty();
  // Digit strings and fractions have rules of their own.
  const bool is_string =
      whole && quantity.run_together && speech.number(quantity.end - 1).rank != kScale;
  if (quantity.in_digits || (is_string && !quantity.negative) ||
      (quantity.mixed && quantity.scale.empty()))
    return;
  float cost = quantity.cost;
  if (quantity.run_together) cost += speech.cost_of_merging(at, quantity.end);
  std::string text = signed_text(quantity);
  Candidate& bare =
      speech.offer(at, quantity.end, whole ? Shape::kCardinal : Shape::kDecimal, cost, text);
  if (whole && street_follows(speech, quantity.end)) bare.kind = "street_number";
  if (quantity.whole.empty() && !quantity.negative && speech.units_at(quantity.end).empty()) {
    speech.offer(at, quantity.end, Shape::kBareDecimal, cost + 1, text.substr(1));
  }
  if (speech.has(quantity.end, kSpan) && speech.measures_one(quantity.end) && text != "1" &&
      quantity.scale.empty() && !quantity.negative &&
      !speech.number(quantity.end + 1).is_number()) {
    size_t end = quantity.end;
    (text += '-') += speech.key(end++);
    if (speech.key(end) == "old") (text += '-') += speech.key(end++);
    speech.offer(at, end, Shape::kCompound, cost, text);
  }
}

bool is_coin_of(std::string_view coin, const Unit& currency) {
  if (coin.starts_with("cent")) return currency.base == "$" || currency.base == "€";
  return currency.base == (coin == "paise" ? "₹" : "£");
}

// "nine pounds fifty", "five dollars and ten cents"
void write_with_coins(Proposal& speech, size_t at, Quantity amount, const Unit& currency,
                      float cost) {
  if (!amount.fraction.empty() || !amount.scale.empty() || amount.in_digits) return;
  const bool with_and = speech.key(currency.end) == "and";
  const size_t start = currency.end + with_and;
  for (const Digits& coins :
       speech.is(start, kZero) ? two_digits_at(speech, start) : below_hundred_at(speech, start)) {
    const bool named = speech.has(coins.end, kMinorCoin);
    if (named && (!is_coin_of(speech.key(coins.end), currency) ||
                  speech.past_meridiem(coins.end) > coins.end))
      continue;
    if (coins.form != kCardinal || speech.tied(coins.end - 1)) continue;
    if (!named && (coins.digits.size() < 2 || !speech.units_at(coins.end).empty())) continue;
    amount.fraction = std::string(2 - coins.digits.size(), '0') + coins.digits;
    const float unusual = named ? -1 : with_and ? 3 : 0;
    speech.offer(at, coins.end + named, Shape::kMoney, cost + unusual, text_of(amount, currency))
        .unit = currency.base;
  }
}

void write_with_unit(Proposal& speech, size_t at, const Quantity& quantity, const Unit& unit) {
  const bool sure = speech.is_any(quantity.end, {"dollars", "euros", "percent"});
  if (quantity.in_digits && !sure) return;
  if (unit.symbol == "%" && !quantity.scale.empty() && !sure) return;
  const float cost = cost_with(speech, at, quantity, unit);
  const Shape shape = unit.currency ? Shape::kMoney : Shape::kMeasure;
  const std::string text = text_of(quantity, as_written(speech, quantity, unit));
  Candidate& amount = speech.offer(at, unit.end, shape, cost, text);
  amount.unit = unit.base, amount.certain = quantity.in_digits;
  if (unit.currency) write_with_coins(speech, at, quantity, unit, cost);
}

// How many zeros the last words of a whole number give it: five for "two hundred thousand".
size_t round_part(const Speech& speech, size_t first, size_t end, size_t words) {
  size_t zeros = 0;
  for (size_t at = end - words; at < end; ++at) {
    if (at <= first || speech.number(at).rank < kHundred) return 0;
    zeros += speech.number(at).exponent;
  }
  return zeros;
}

double size_of(std::string_view whole, std::string_view fraction) {
  double size = 0, place = 1;
  for (const char digit : whole) size = 10 * size + (digit - '0');
  for (const char digit : fraction) size += (digit - '0') * (place /= 10);
  return size;
}

// A range may fall as well as rise, but not far.
constexpr double kSteepestFall = 2.5, kWidestRange = 6;

// Gives `low` the scale of `high`, if they can share it: "fifteen to twenty thousand".
bool share_scale(const Speech& speech, Quantity& low, Quantity high, size_t high_start) {
  if (!low.scale.empty() || low.whole.size() > 3 || low.negative != high.negative) return false;
  const double size = size_of(low.whole, low.fraction);
  bool shared = false;
  if (!high.scale.empty()) {
    // "five hundred to two million" shares nothing.
    const double count = size_of(high.whole, high.fraction);
    if (size >= kSteepestFall * count || size == count) return false;
    low.scale = high.scale, shared = true;
    --high.end;
  }
  if (!high.fraction.empty() || low.whole.empty()) return shared;
  for (const size_t words : {2, 1}) {
    const size_t zeros = round_part(speech, high_start, high.end, words);
    if (!zeros || zeros >= high.whole.size() || low.fraction.size() > zeros) continue;
    const std::string_view count =
        std::string_view(high.whole).substr(0, high.whole.size() - zeros);
    // "ten to five hundred" is no 1,000 to 500, nor is "two to five hundred thousand" from 2,000.
    const double most = size_of(count, "") * (zeros > 2 ? kSteepestFall : 1);
    if (size >= most || size == size_of(count, "") || count.size() > low.whole.size() + 1) continue;
    if (words == 2 && count.size() > 1) continue;
    low.whole += low.fraction + std::string(zeros - low.fraction.size(), '0');
    low.fraction.clear();
    return true;
  }
  return shared;
}

// Whether two amounts share a unit or a scale is for the grammar to say, not the tagger.
void join_parts(const Proposal& speech, Candidate& range, size_t second_end) {
  range.cost_in_parts = 0, range.second_end = speech.place(second_end);
}

void write_ranges(Proposal& speech, size_t at, const Quantity& first) {
  const std::string_view joint = speech.key(first.end);
  const bool between = speech.key(at - 1) == "between";
  if (first.in_digits ||
      (!speech.is_any(first.end, {"to", "or", "through"}) && !(between && joint == "and"))) {
    return;
  }
  const std::string middle = " " + std::string(joint) + " ";
  for (const Quantity& high : quantities_at(speech, first.end + 1)) {
    if (high.in_digits) continue;
    Quantity low = first;
    const bool scaled = low.whole != "0" && share_scale(speech, low, high, first.end + 1);
    const double rise = size_of(high.whole, high.fraction) / size_of(low.whole, low.fraction);
    // "three to forty thousand" is as likely from 3, which leaves it in doubt. So does a fall.
    const bool usual = rise > 1 && rise <= (first.text() == "1" ? 2 : kWidestRange);
    const float cost = first.cost - (scaled && usual ? 3.5f : 0.3f);
    const auto offer = [&](size_t end, float own_cost, std::string text) -> Candidate& {
      Candidate& range = speech.offer(at, end, Shape::kRange, cost + own_cost, std::move(text));
      if (scaled || rise > 1) join_parts(speech, range, first.end + 1);
      return range;
    };
    const std::vector<Unit> units = speech.units_at(high.end);
    // Where the unit is in doubt, the range may go without it.
    if (scaled || std::ranges::any_of(units, [](const Unit& unit) { return unit.base == "£"; })) {
      // A scale that stays a word is as clear once as twice.
      Quantity brief = low;
      if (scaled) brief.scale = {};
      offer(high.end, high.cost, signed_text(brief) + middle + signed_text(high));
    }
    for (const Unit& unit : units) {
      const Unit shown = as_written(speech, high, unit);
      const std::string start = shown.currency ? text_of(low, shown) : signed_text(low);
      Candidate& range =
          offer(unit.end, cost_with(speech, at, high, unit), start + middle + text_of(high, shown));
      range.unit = unit.base, range.kind = unit.currency ? "money" : "measure";
    }
  }
}

// After "between", the "and" of "nine hundred and one thousand" is not the number's.
void write_between(Proposal& speech, size_t at, std::vector<Quantity>& quantities) {
  for (const Digits& count : counts_at(speech, at)) {
    if (speech.key(count.end) != "and" || !speech.tied(count.end - 1) || count.form != kCardinal)
      continue;
    bool has_partner = false;
    for (Quantity& quantity : quantities) {
      size_t next = quantity.end;
      while (next < quantity.end + 3 && speech.key(next) != "and") ++next;
      const bool goes_on = speech.key(next) == "and" && (speech.number(next + 1).rank != kNone);
      if (quantity.end > count.end && !goes_on) quantity.cost += 6;
      has_partner |= goes_on;
    }
    if (has_partner) continue;
    const Quantity low{count.end, count.digits};
    write_ranges(speech, at, low);
    for (const Quantity& high : quantities_at(speech, count.end + 1)) {
      Quantity shared = low;
      if (share_scale(speech, shared, high, count.end + 1)) continue;
      join_parts(speech,
                 speech.offer(at, high.end, Shape::kRange, high.cost,
                              low.text() + " and " + signed_text(high)),
                 count.end + 1);
    }
  }
}

}  // namespace

bool street_follows(const Speech& speech, size_t at) {
  for (size_t next = at; next < at + 4 && !speech.has(next, kFunctionWord); ++next) {
    if (next > at && speech.has(next, kStreet)) return true;
  }
  return false;
}

void write_amounts(Proposal& speech, size_t at) {
  std::vector<Quantity> quantities = quantities_at(speech, at);
  if (speech.key(at - 1) == "between") write_between(speech, at, quantities);
  for (const Quantity& quantity : quantities) {
    write_bare(speech, at, quantity);
    for (const Unit& unit : speech.units_at(quantity.end))
      write_with_unit(speech, at, quantity, unit);
    write_ranges(speech, at, quantity);
    // A batting average: "three twelve".
    const bool thousandths =
        quantity.run_together || (speech.is(at, kUnit) && speech.is(quantity.end - 1, kHundred));
    if (thousandths && quantity.text().size() == 3 && quantity.fraction.empty() &&
        !quantity.negative) {
      speech.offer(at, quantity.end, Shape::kBareDecimal, 1.5f, "." + quantity.whole);
    }
    // "forty nine ninety nine"
    if (!quantity.fraction.empty() || !quantity.scale.empty() || quantity.in_digits ||
        quantity.negative || quantity.whole.size() > 4) {
      continue;
    }
    for (const Digits& coins : two_digits_at(speech, quantity.end)) {
      if (coins.form != kCardinal) continue;
      speech.offer(at, coins.end, Shape::kPrice, quantity.cost + 0.3f,
                   quantity.text() + "." + coins.digits);
    }
  }
  // "a dollar fifty"
  if (speech.key(at) != "a") return;
  for (const Unit& unit : speech.units_at(at + 1)) {
    if (unit.currency) write_with_coins(speech, at, {at + 1, "1"}, unit, 0);
  }
}

}  // namespace verbeam::formatting::en

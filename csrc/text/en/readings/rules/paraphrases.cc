// Ways to say an amount that keep its value but not the order or the number of its parts. They are
// valid, and never usual, listed or sampled.

#include <cmath>

#include "text/en/readings/rules/quantities.h"

namespace verbeam::text {
namespace {

// Past this a double no longer tells whole numbers apart.
constexpr double kLargest = 1e15;

// "$5 million", "1 1/2 kg" or "300".
struct WrittenAmount {
  Quantity bare, quantity;  // Without its scale word, and with it.
  int end;
  Kind kind;
  Reading singular = {}, plural = {}, names = {};  // Of its unit or currency, if it has one.
  std::string_view unit = {};                      // As it is written.
};

std::optional<WrittenAmount> amount_at(const Scanner& text, int at) {
  const auto currency = text.match(at, kCurrency);
  const std::optional<Quantity> bare = quantity_at(text, currency ? currency.end : at);
  if (!bare) return {};
  const Quantity quantity = scaled(text, *bare, static_cast<bool>(currency));
  if (!(quantity.value < kLargest)) return {};
  if (currency) {
    const Entry& row = *currency.entry;
    return WrittenAmount{
        *bare,      quantity,   quantity.end, Kind::kMoney,
        row.spoken, row.plural, row.spoken,   text.tokens().text(at, currency.end)};
  }
  if (const std::optional<Unit> unit = unit_at(text, quantity.end); unit && unit->usual) {
    return WrittenAmount{
        *bare,          quantity,     unit->end,   Kind::kMeasure,
        unit->singular, unit->plural, unit->names, text.tokens().text(quantity.end, unit->end)};
  }
  return WrittenAmount{*bare, quantity, quantity.end, quantity.kind};
}

Reading count(double whole) { return cardinal(std::to_string(std::llround(whole))); }
Reading article() { return say("a") | "an"; }

Reading name_of(const WrittenAmount& amount) {
  const Value value{amount.kind == Kind::kMoney ? Value::kCurrencyName : Value::kUnitName};
  return amount.names ? valued(value, amount.plural | amount.singular) : silence();
}

// So many of a thing, where there are halves or quarters: "half an hour", "an hour and a half".
Reading in_quarters(double number, Reading singular, Reading plural) {
  const double whole = std::floor(number), quarters = 4 * (number - whole);
  if (quarters == 0 || quarters != std::floor(quarters)) return {};
  const Reading one = say("a") | "one";
  const Reading part =
      quarters == 3 ? "three quarters" : one + (quarters == 2 ? "half" : "quarter");
  if (whole == 1) return (article() | "one") + singular + "and" + part;
  if (whole > 1) return count(whole) + plural + "and" + part;
  const Reading brief = when(quarters == 1, "quarter") | when(quarters == 2, "half");
  return (part | brief) + maybe(maybe("of") + article()) + singular;
}

void offer(Scanner& text, int end, const WrittenAmount& amount, Reading words) {
  text.offer(end, amount.kind, rare(words), Span::kOther, amount.names);
}

void read_quarters(Scanner& text, const WrittenAmount& amount) {
  const double value = amount.quantity.value;
  double scale = 1e6;
  for (size_t i = 2; scale <= 4 * value; ++i, scale *= 1000) {
    const Reading words = in_quarters(value / scale, kScaleNames[i], kScaleNames[i]);
    if (words) offer(text, amount.end, amount, valued(value, words) + name_of(amount));
  }
  if (value == std::floor(value)) return;
  const std::string_view noun = text[amount.end].folded;
  if (amount.names) {
    offer(text, amount.end, amount,
          valued(value, in_quarters(value, amount.singular, amount.plural)));
  } else if (noun.size() > 3 && noun.ends_with('s')) {
    const Reading singular = say(noun.substr(0, noun.size() - 1)) |
                             when(noun.ends_with("hes"), noun.substr(0, noun.size() - 2));
    offer(text, amount.end + 1, amount, valued(value, in_quarters(value, singular, noun)));
  }
}

// The first end of a range may leave its unit and its scale to the second.
void read_range_start(Scanner& text, const WrittenAmount& low) {
  const Token& link = text[low.end];
  if (!link.dash() && !link.is("to") && !link.is("and") && !link.is("or") && !link.is("through"))
    return;
  const std::optional<WrittenAmount> high = amount_at(text, low.end + 1);
  if (!high || (!low.unit.empty() && low.unit != high->unit)) return;
  const double from = low.quantity.value, to = high->quantity.value;
  if (from >= to && (link.is("and") || link.is("or"))) return;
  // "$5 to $10": five to ten dollars.
  Reading words = when(!low.unit.empty(), low.quantity.reading);
  // "15,000 to 20,000": fifteen to twenty thousand.
  const double scale = to < 1000 ? 100 : std::pow(1000.0, std::floor(std::log10(to) / 3));
  if (from >= scale && from < to) {
    const bool has_scale_word = from == low.bare.value * scale;
    words |= valued(from, has_scale_word ? low.bare.reading
                                         : when(std::fmod(from, scale) == 0, count(from / scale)));
  }
  // "$5 to $10 million" starts at five million.
  if (high->bare.end != high->quantity.end && from < high->bare.value) {
    words |= valued(std::round(from * to / high->bare.value), low.bare.reading);
  }
  offer(text, low.end, low, words);
}

// "12/25": twelve twenty five.
void read_silent_bar(Scanner& text, int at) {
  if (!text.joins_digits(at + 1, "/") || plain_fraction(text, at + 1)) return;
  const std::optional<Ratio> ratio = ratio_at(text, at);
  if (!ratio || ratio->end != at + 3) return;
  const Reading words = count_first(ratio->numerator) + count_first(ratio->denominator);
  text.offer(at + 3, Kind::kFraction, rare(valued(ratio->value(), words)), Span::kOther);
}

// 5'11": five eleven.
void read_height(Scanner& text, int at) {
  if (text[at].size() > 1 || !text[at + 1].tight || !text.attached_digits(at + 2)) return;
  if (!text[at + 1].is("'") && !text[at + 1].is("′")) return;
  const bool inches = text[at + 3].tight && text[at + 3].mark() && text.has(at + 3, kAttachedUnit);
  const Reading feet = text.match(at + 1, kAttachedUnit).entry->spoken;
  const Reading words =
      cardinal(text[at].text) + maybe(feet | "feet") + cardinal(text[at + 2].text);
  text.offer(at + 3 + inches, Kind::kMeasure, rare(words), Span::kOther, feet);
}

}  // namespace

void read_paraphrase(Scanner& text, int at) {
  if (text[at].digits()) {
    read_silent_bar(text, at);
    read_height(text, at);
  } else if (!text.has(at, kCurrency | kFraction)) {
    return;
  }
  if (const std::optional<WrittenAmount> amount = amount_at(text, at)) {
    read_quarters(text, *amount);
    read_range_start(text, *amount);
  }
}

}  // namespace verbeam::text

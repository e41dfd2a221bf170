#include "text/en/readings/rules/quantities.h"

#include <cmath>

namespace verbeam::text {

std::optional<Ratio> ratio_at(const Scanner& text, int at) {
  if (const auto glyph = text.match(at, kFraction)) {
    const std::string_view value = glyph.entry->value;
    const size_t bar = value.find('/');
    return Ratio{glyph.end, std::string(value.substr(0, bar)), std::string(value.substr(bar + 1))};
  }
  const std::optional<Numeral> top = numeral_at(text, at);
  if (!top || !top->fraction.empty() || (text[at].tight && text[at - 1].is("/"))) return {};
  if (!text[top->end].is("/") && !text[top->end].is("⁄")) return {};
  const std::optional<Numeral> bottom = numeral_at(text, top->end + 1);
  if (!bottom || !bottom->fraction.empty() || text.joins_digits(bottom->end, "/")) return {};
  if (top->whole[0] == '0' || bottom->whole[0] == '0') return {};
  const int end = bottom->end;
  const bool suffix =
      ordinal_suffix(text, end) || text.attached(end, "ths") || text.attached(end, "rds");
  return Ratio{end + suffix, top->whole, bottom->whole};
}

bool in_code(const Scanner& text, int at) {
  if (text[at].tight && text.attached(at - 1, "-")) return text[at - 2].capitalized;
  return !text.starts_word(at) && !(text[at - 1].is("x") && text[at - 2].digits());
}

bool likely_a_pair(const Scanner& text, int at, const Ratio& ratio) {
  if (!text[at].digits()) return false;
  const std::string_view written = text.tokens().folded(at, ratio.end);
  const bool season = looks_like_year(text[at]) && ratio.denominator.size() % 2 == 0 &&
                      std::to_string(std::stoi(ratio.numerator) + 1).ends_with(ratio.denominator);
  const bool month = value_of(ratio.numerator) <= 12 && looks_like_year(text[at + 2]) &&
                     ratio.denominator > "1900" && ratio.denominator != "2000";
  return season || month || written == "24/7" || written == "9/11" || written == "50/50" ||
         written == "20/20" || !text[at + 1].tight || in_code(text, at) ||
         blood_pressure(text, at + 1);
}

std::optional<Quantity> fraction_at(const Scanner& text, int at) {
  if (const std::optional<Ratio> ratio = ratio_at(text, at)) {
    const Reading words = fraction(ratio->numerator, ratio->denominator, false);
    if (!words) return {};
    return Quantity{ratio->end, Kind::kFraction, valued(ratio->value(), words), ratio->value()};
  }
  const std::optional<Numeral> whole = numeral_at(text, at);
  if (!whole || !whole->fraction.empty()) return {};
  const bool hyphen = text.joins_digits(whole->end, "-");
  const int next = whole->end + hyphen;
  const std::optional<Ratio> ratio = ratio_at(text, next);
  if (!ratio || ratio->value() >= 1 || likely_a_pair(text, next, *ratio) ||
      ratio->denominator.size() > (hyphen ? 1 : 3)) {
    return {};
  }
  const double value = value_of(whole->whole) + ratio->value();
  const Reading words =
      cardinal(whole->whole) + "and" + fraction(ratio->numerator, ratio->denominator, true);
  if (!words) return {};
  return Quantity{ratio->end, Kind::kFraction, valued(value, words), value};
}

std::optional<Quantity> number_at(const Scanner& text, int at) {
  const std::optional<Numeral> numeral = numeral_at(text, at);
  if (!numeral) return {};
  const auto& [end, whole, places, grouped] = *numeral;
  const double value = value_of(whole + std::string(places), -static_cast<int>(places.size()));
  if (!places.empty()) return Quantity{end, Kind::kDecimal, decimal(whole, places), value, numeral};
  Reading words = cardinal(whole) | when(whole.size() <= 4, rare(in_pairs(whole)));
  if (!words || (whole.size() > 1 && whole[0] == '0')) words = digits_first(whole);
  return Quantity{end, Kind::kCardinal, words, value, numeral};
}

Quantity scaled(const Scanner& text, Quantity quantity, bool short_forms) {
  const auto scale = text.match(quantity.end, kScale);
  if (!scale || !text.ends_word(scale.end)) return quantity;
  const Token& word = text[quantity.end];
  if (word.size() <= 3 && !short_forms) return quantity;
  // "$2 t-shirt" and "$5 B&B".
  const bool starts_compound = text[scale.end].tight && text[scale.end].one_of("-&.") &&
                               text[scale.end + 1].tight && text[scale.end + 1].word();
  if (word.size() == 1 && !word.tight && starts_compound) return quantity;
  const int exponent = static_cast<int>(value_of(scale.entry->value));
  Reading words = (quantity.reading | when(quantity.one(), "a")) + scale.entry->spoken;
  double value = quantity.value * std::pow(10.0, exponent);
  if (quantity.numeral) {
    const std::string digits = quantity.numeral->whole + std::string(quantity.numeral->fraction);
    const int zeros = exponent - static_cast<int>(quantity.numeral->fraction.size());
    value = value_of(digits, zeros);
    if (zeros >= 0 && zeros < exponent) words |= rare(cardinal(digits + std::string(zeros, '0')));
  }
  if (word.size() <= 3) words |= rare(quantity.reading + plain_word(word.folded));
  return {scale.end, Kind::kDecimal, valued(value, words), value};
}

std::optional<Quantity> quantity_at(const Scanner& text, int at) {
  const std::optional<Quantity> mixed = fraction_at(text, at);
  return mixed && (!text[at].digits() || !text[at + 1].is("/")) ? mixed : number_at(text, at);
}

}  // namespace verbeam::text

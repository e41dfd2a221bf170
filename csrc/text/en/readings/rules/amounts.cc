// Signed numbers, fractions, money and measures.

#include "text/en/readings/rules/quantities.h"

namespace verbeam::text {
namespace {

// "5m people" are millions; "100m hurdles" are not.
bool scales_a_count(const Scanner& text, int at) {
  return text[at].tight && text.has(at, kScale) && text.has(at + 1, kCounted);
}

// Whether tokens [at, end) describe the word after them, which makes them singular: "a $5 bill".
bool describes_next(const Scanner& text, int at, int end) {
  const Token& before = text[at - 1];
  if (text[at].tight || !text[end].word()) return false;
  // "Plan A" and "vitamin A" hold no article.
  if (before.capitalized && text[at - 2].word() && !text.tokens().caseless()) return false;
  if (before.is("a") || before.is("an")) return !before.tight || !text[at - 2].alphanumeric();
  // "the $5 he owed" and "the $5 raised" end where they seem to.
  return before.is("the") && !text.has(end, kFunctionWord) && !text[end].is("i") &&
         !text[end].folded.ends_with("ed");
}

// Whether a quotation mark after a number closes a quotation, and so is neither feet nor inches.
bool closes_quotation(const Scanner& text, int at) {
  const bool single = text[at].is("'");
  if (!single && !text[at].is("\"") && !text[at].is("”")) return false;
  if (!text[at].tight || text.attached(at + 1, "s")) return true;
  for (int i = at - 1; i >= std::max(0, at - 100); --i) {
    if (single ? text[i].is("'") || text[i].is("‘") : text[i].is("\"") || text[i].is("“")) {
      return text.starts_word(i) && text[i + 1].tight;
    }
  }
  return false;
}

void read_measure(Scanner& text, int at, Reading sign, const Quantity& quantity) {
  const bool hyphen = text.attached(quantity.end, "-") && text[quantity.end + 1].tight;
  const int start = quantity.end + hyphen;
  const std::optional<Unit> unit = unit_at(text, start);
  if (!unit || closes_quotation(text, start)) return;
  // "5'11" and "5ft10" go on with inches.
  const bool height =
      text.attached_digits(unit->end) && (text[start].mark() || text[start].is("ft"));
  if (!height && text[unit->end - 1].alphanumeric() && !text.ends_word(unit->end) &&
      !text[unit->end].is("x")) {
    return;
  }
  const bool part = quantity.kind == Kind::kFraction && quantity.value < 1 && !text[start].is("/");
  const Reading amount = quantity.reading | when(quantity.one(), rare(say("a") | "an"));
  Reading name = unit->plural | unit->singular;
  if (describes_next(text, at, unit->end)) name = unit->singular | unit->plural;
  if (quantity.one() || hyphen) name = unit->singular | rare(unit->plural);
  if (part) {
    std::string usual;
    append_usual(usual, unit->singular);
    const bool vowel =
        usual.starts_with("hour") || std::string_view("aeio").find(usual[0]) != usual.npos;
    name = ((say("of") | silence()) + (vowel ? "an" : "a") + unit->singular) | name;
  }
  if (height) name = "foot" | name;
  const bool after_year = looks_like_year(text[at]) && quantity.end == at + 1 &&
                          text[start].word() && text[start].capitalized &&
                          text[start].size() <= 2 && text[at].text >= "1700" &&
                          !text[at].text.ends_with('0');
  const bool plan = text[at].is("401") && text[start].is("k");
  const bool usual =
      unit->usual && !in_code(text, at) && !after_year && !plan && !scales_a_count(text, start) &&
      !(text[start].size() == 1 && (cued(text, at, kPairsCue) || street_follows(text, start)));
  const int end = text[unit->end - 1].word() ? text.past_stop(unit->end) : unit->end;
  const Reading words = sign + amount + valued(Value{Value::kUnitName}, name);
  text.offer_if(usual, end, Kind::kMeasure, usual ? words : rare(words), unit->names);
}

// "five dollars (and) twenty cents", "five twenty".
Reading with_minor_units(const Numeral& numeral, const Entry& currency, bool singular) {
  std::string cents(numeral.fraction);
  while (cents.size() > 2 && cents.back() == '0') cents.pop_back();
  if (!currency.minor || cents.size() > 2) return {};
  cents.resize(2, '0');
  const double major = value_of(numeral.whole), minor = value_of(cents);
  const Reading count = cardinal(numeral.whole.empty() ? "0" : numeral.whole);
  const Reading whole = (count | when(major == 1, "a")) +
                        (major == 1 || singular ? currency.spoken : currency.plural);
  const Reading change =
      cardinal(cents) + (minor == 1 || singular ? currency.minor : currency.minor_plural);
  const Reading both = whole + (say("and") | silence()) + change;
  if (minor == 0) return whole | rare(both);
  if (major == 0) return change | rare(both);
  const Reading brief = (whole | rare(count)) + two_digits(cents);
  return both | valued(value_of(numeral.whole + cents, -2), brief);
}

// `singular` is for an amount that describes_next().
Reading money(const Quantity& quantity, const Entry& currency, bool singular) {
  const Reading name =
      singular ? currency.spoken | currency.plural : currency.plural | rare(currency.spoken);
  Reading words = quantity.one() ? (quantity.reading | "a") +
                                       valued(Value{Value::kCurrencyName}, currency.spoken)
                                 : quantity.reading + valued(Value{Value::kCurrencyName}, name);
  if (quantity.numeral && !quantity.numeral->fraction.empty()) {
    words = when(singular, with_minor_units(*quantity.numeral, currency, true)) |
            with_minor_units(*quantity.numeral, currency, false) | words;
  }
  return words;
}

void offer_money(Scanner& text, int end, const Entry& currency, Reading reading, bool usual) {
  if (const std::optional<Unit> rate = rate_at(text, end)) {
    reading += rate->singular;
    end = rate->end;
  }
  text.offer_if(usual, end, Kind::kMoney, reading, currency.spoken);
}

// A code in letters counts only in its own case: "TRY 5" is lira, "try 5" is not.
bool surely_currency(const Scanner& text, int at, const Scanner::Match& currency) {
  if (!text[currency.end - 1].word()) return true;
  if (currency.entry->value == "possible") return false;
  const bool own_case = text.tokens().text(at, currency.end) == currency.entry->written;
  return currency.entry->value == "word" ? own_case && !text.tokens().caseless() : true;
}

// "$5", "USD 2.5m", "$5-10 million".
void read_price(Scanner& text, int at, Reading sign) {
  const auto currency = text.match(at, kCurrency);
  if (!currency || (text[at].word() && !text.starts_word(at))) return;
  int start = currency.end + (text[currency.end - 1].word() && text.attached(currency.end, "."));
  if (text.joins_digits(start, "-") && text[start - 1].mark()) {
    sign = say("minus") | "negative";
    ++start;
  }
  const bool bracketed = text.attached(start, "(") && text[start - 1].mark();
  std::optional<Quantity> bare = quantity_at(text, start + bracketed);
  if (!bare || (bracketed && !text.attached(bare->end, ")"))) return;
  if (bracketed) {
    // Accounts write a loss as "$(4.2) million".
    sign = say("minus") | "negative";
    ++bare->end;
  }
  const bool usual = surely_currency(text, at, currency);
  if (!usual && !text.fragment()) return;
  const Quantity low = scaled(text, *bare, true);
  if (text[low.end].dash() && text[low.end].tight && text[low.end + 1].tight) {
    if (const std::optional<Quantity> top = quantity_at(text, low.end + 1)) {
      const Quantity high = scaled(text, *top, true);
      const Reading from = low.reading | money(low, *currency.entry, false);
      const Reading to = money(high, *currency.entry, describes_next(text, at, high.end));
      offer_money(text, high.end, *currency.entry, sign + from + "to" + to,
                  usual && high.value > low.value);
    }
  }
  // "$5 dollars" and "$5 USD" name the currency once.
  std::string plural;
  append_usual(plural, currency.entry->plural);
  if (const auto code = text.match(low.end, kCurrency);
      code && text[low.end].size() == 3 && text[low.end].upper) {
    offer_money(text, code.end, *code.entry,
                sign + money(low, *code.entry, describes_next(text, at, code.end)), usual);
  }
  const int end = low.end + text[low.end].is(plural);
  offer_money(text, end, *currency.entry,
              sign + money(low, *currency.entry, describes_next(text, at, end)), usual);
}

// "20 USD", "5€".
void read_trailing_currency(Scanner& text, int at, Reading sign, const Quantity& bare) {
  const Quantity quantity = scaled(text, bare, true);
  const auto currency = text.match(quantity.end, kCurrency);
  if (!currency || numeral_at(text, currency.end)) return;
  const bool usual = surely_currency(text, quantity.end, currency);
  if (usual || text.fragment()) {
    const bool singular = describes_next(text, at, currency.end);
    offer_money(text, currency.end, *currency.entry,
                sign + money(quantity, *currency.entry, singular), usual);
  }
}

}  // namespace

bool minus_sign(const Scanner& text, int at) {
  if (!text[at + 1].tight || !(text[at].is("-") || text[at].is("−") || text[at].is("–")))
    return false;
  // "1e-5", but not the "4e-41d4" of a hexadecimal code.
  if (text[at].tight && text.attached(at - 1, "e") && text[at - 2].digits()) {
    return text.starts_word(at - 2) && text[at + 1].digits() && text[at + 1].size() <= 3 &&
           text.ends_word(at + 2) && !text.attached(at + 2, "-");
  }
  return text[at].is("−") ? !(text[at].tight && text[at - 1].digits())
                          : !text[at].tight || text[at - 1].one_of("([{=<>~:,\"\n");
}

bool blood_pressure(const Scanner& text, int slash) {
  const Token &high = text[slash - 1], &low = text[slash + 1];
  if (!text[slash].is("/") || !high.digits() || !low.digits()) return false;
  if (high.size() > 3 || low.size() < 2 || value_of(high.text) <= value_of(low.text)) return false;
  for (int i = slash - 6; i < slash - 1; ++i) {
    if (text[i].is("bp") || text[i].is("pressure")) return value_of(high.text) >= 60;
  }
  return text[slash + 2].is("mmhg") || text[slash + 3].is("hg");
}

void read_amount(Scanner& text, int at) {
  if (text[at].word()) return read_price(text, at, silence());
  const bool negative = minus_sign(text, at);
  const Reading sign = negative ? say("minus") | "negative" : silence();
  at += negative;
  read_price(text, at, sign);
  // Most numbers stand alone, and need none of what follows.
  const Token& next = text[at + 1];
  const bool alone = next.type == Token::kEdge ||
                     (next.word() && !next.is("sq") && !next.is("cu") && !text.listed(at + 1));
  if (text[at].digits() && !negative && alone) return;
  for (const std::optional<Quantity>& bare : {fraction_at(text, at), number_at(text, at)}) {
    if (!bare) continue;
    const std::optional<Ratio> ratio = bare->numeral ? std::nullopt : ratio_at(text, at);
    if (ratio && likely_a_pair(text, at, *ratio)) {
      text.offer(bare->end, Kind::kFraction, sign + bare->reading, Span::kOther);
      continue;
    }
    const Quantity quantity = scaled(text, *bare, false);
    read_trailing_currency(text, at, sign, *bare);
    read_measure(text, at, sign, quantity);
    const Quantity shortened = scaled(text, *bare, true);
    if (shortened.end != quantity.end) {
      const bool usual = scales_a_count(text, bare->end) || text[bare->end].is("bn") ||
                         text[bare->end].is("mln") || text[bare->end].is("bln");
      text.offer_if(usual, shortened.end, Kind::kDecimal, sign + shortened.reading);
    }
    // Bare digits are left to `read_number`, which weighs their context.
    if (negative || !quantity.numeral || !text[at].digits()) {
      text.offer(quantity.end, quantity.kind, sign + quantity.reading);
    }
  }
}

}  // namespace verbeam::text

// Punctuation and symbols that belong to no longer span.

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

// The digits that end before a mark, perhaps with a short unit: the "5" of "5pm-" or "5%-".
int number_before(const Scanner& text, int at) {
  if (text[at - 1].digits()) return at - 1;
  const Token& last = text[at - 1];
  const bool suffix = text.has(at - 1, kUnit | kAttachedUnit | kScale) || last.is("am") ||
                      last.is("pm") || text.attached(at - 1, "s") || ordinal_suffix(text, at - 1);
  if (suffix && text[at - 2].digits()) return at - 2;
  const bool dotted = last.is(".") && text[at - 2].is("m") && text[at - 5].digits();
  return dotted ? at - 5 : -1;
}

bool number_after(const Scanner& text, int at) {
  const bool price = text[at + 1].mark() && text.has(at + 1, kCurrency);
  return numeral_at(text, at + 1 + price).has_value();
}

bool in_equation(const Scanner& text, int at) {
  for (int i = at - 4; i <= at + 4; ++i) {
    if (text[i].is("=")) return true;
  }
  return false;
}

// Whether a dash between two numbers means "to".
bool spans_range(const Scanner& text, int at, int left) {
  const auto chained = [&](int dash, int number) {
    return text[dash].dash() && text[number].digits();
  };
  const bool timed = text.joins_digits(left - 1, ":") || text.joins_digits(at + 2, ":");
  if (chained(left - 1, left - 2) || chained(at + 2, at + 3) || !text.starts_word(left))
    return false;
  if (text[at].tight != text[at + 1].tight) return false;
  // "Boeing 737-800" and "suite 200-300" are names.
  if (text[left].size() == 3 && cued(text, left, kPairsCue)) return false;
  if (text[left].tight && text.attached(left - 1, "-") && text[left - 2].word() &&
      !text[left - 2].is("mid"))
    return false;
  const bool padded =
      text[at + 1].size() > 1 && text[at + 1].text[0] == '0' && text[left].size() > 2;
  if (looks_like_year(text[left]) ? text.joins_digits(at + 2, ":") : padded) return false;
  if (text[at].tight || text[at].is("–") || timed || left != at - 1) return true;
  // With spaces it may be a mere pause, so the numbers must rise.
  int first = left;
  while (left - first < 12 && text.joins_digits(first - 1, ".,") && text[first - 2].digits())
    first -= 2;
  const std::optional<Numeral> low = numeral_at(text, first), high = numeral_at(text, at + 1);
  return !low || !high || value_of(low->whole) < value_of(high->whole);
}

void read_dash(Scanner& text, int at) {
  const int left = number_before(text, at);
  if (left < 0 || !number_after(text, at)) return;
  const Reading range = valued(Value{Value::kRange}, "to") | rare("through");
  if (in_equation(text, at)) {
    text.offer(at + 1, Kind::kVerbatim, "minus");
  } else {
    text.offer_if(spans_range(text, at, left), at + 1, Kind::kPlain, range | rare("minus"));
  }
  if (text[left - 1].is("between")) text.offer(at + 1, Kind::kPlain, "and", Span::kOther);
}

// Whether a colon between two numbers means "to". More often it parts chapter and verse.
bool in_ratio(const Scanner& text, int at) {
  for (int i = at - 4; i <= at + 3; ++i) {
    if (text[i].is("ratio") || text[i].is("odds") || text[i].is("scale")) return true;
  }
  return false;
}

// A ">" may also quote a line, or end an arrow or a tag.
bool compares(const Scanner& text, int at) {
  if (!text[at].is(">")) return text[at].is("<");
  if (text[at].tight) return text[at + 1].tight && (text[at - 1].word() || text[at - 1].is("("));
  return at > 0 || text[at + 1].tight;
}

void read_hash(Scanner& text, int at) {
  if (text[at + 1].digits())
    return text.offer(at + 1, Kind::kVerbatim, say("number") | rare(say("hash") | "pound"));
  if (text[at].tight && text[at - 1].word() && text[at - 1].size() == 1) {
    text.offer(at + 1, Kind::kVerbatim, "sharp");
  } else if (!text[at].tight && text[at + 1].tight && text[at + 1].word()) {
    text.offer(at + 1, Kind::kVerbatim, say("hashtag") | "hash tag");
  }
}

}  // namespace

bool plain_fraction(const Scanner& text, int slash) {
  return text[slash - 1].size() == 1 && text[slash + 1].size() == 1 &&
         text[slash - 1].text < text[slash + 1].text && !text.joins_digits(slash + 2, "/") &&
         !text.joins_digits(slash - 2, "/");
}

// Markup such as "<unk>" and "</h1>" stays as it is.
void read_tag(Scanner& text, int at) {
  const int name = at + 1 + text.attached(at + 1, "/");
  if (!text[at].is("<") || !text[name].word() || !text[name].tight) return;
  Reading words = silence();
  for (int i = name; i < at + 16 && text[i].tight; ++i) {
    if (text[i].is(">")) return text.offer(i + 1, Kind::kVerbatim, words, Span::kAsWritten);
    if (text[i].alphanumeric()) words += text[i].folded;
  }
}

void read_mark(Scanner& text, int at) {
  const Token& mark = text[at];
  const bool alone = text.fragment() && text.tokens().size() == 1;
  const bool between_numbers = text[at - 1].digits() && text[at + 1].digits();
  const bool inside = mark.tight && text[at + 1].tight && text[at - 1].alphanumeric() &&
                      text[at + 1].alphanumeric();
  // A sign or a decimal point has been read with its number, and may not be dropped.
  if (text.claimed() &&
      (mark.is(".") || minus_sign(text, at) || text.has(at, kCurrency | kFraction)))
    return;

  if (mark.dash()) read_dash(text, at);
  if (mark.is("#")) read_hash(text, at);
  // A mark that makes a time, a fraction or a measure of its digits is never silent by itself.
  if (mark.is(":") && text.inside(Kind::kTime)) {
    return text.offer(at + 1, Kind::kPlain, valued(Value{Value::kClockTime}, say("to") | "colon"));
  }
  if (text.inside(Kind::kMeasure) && text.has(at, kAttachedUnit)) {
    return text.offer(at + 1, Kind::kPlain, text.match(at, kAttachedUnit).entry->plural);
  }
  if (mark.is(":") && between_numbers)
    text.offer_if(in_ratio(text, at), at + 1, Kind::kPlain, "to");
  if (mark.is("/") && between_numbers) {
    text.offer_if(blood_pressure(text, at), at + 1, Kind::kPlain, say("over") | "out of" | "of");
  }
  if (mark.is("/") && inside && text[at + 1].word()) {
    text.offer(at + 1, Kind::kPlain, rare("per"), Span::kOther);
  }
  if (mark.is("~") && number_after(text, at)) {
    text.offer(at + 1, Kind::kVerbatim,
               text[at - 1].digits() ? "to" : say("approximately") | "about" | "around");
  }
  if (const auto currency = text.match(at, kCurrency)) {
    text.offer(at + 1, Kind::kVerbatim, currency.entry->spoken | currency.entry->plural);
  }

  bool droppable = mark.type == Token::kPunctuation;
  if (const auto symbol = text.match(at, kSpokenSymbol | kSilentSymbol | kOperator)) {
    const Role role = symbol.entry->role;
    // A rule of "=====" or "####" is decoration; "C++" is not.
    const bool repeated = !mark.is("+") && (text.attached(at + 1, mark.folded) ||
                                            (mark.tight && text[at - 1].is(mark.folded)));
    const bool operates = role == kOperator && number_after(text, at) &&
                          (text[at - 1].digits() || compares(text, at));
    const bool snake = mark.is("_") && (inside ? !text[at - 1].upper || text[at - 1].size() > 1
                                               : !mark.tight && !text[at + 1].tight);
    const bool usual = (role == kSpokenSymbol && !repeated) || operates || snake;
    const bool extension = mark.is(".") && !mark.tight && text[at + 1].tight &&
                           text.has(at + 1, kDomain) && text[at + 1].size() > 2;
    if (extension) text.offer(at + 1, Kind::kVerbatim, "dot");
    if (usual || inside || alone || role != kSilentSymbol || between_numbers ||
        !mark.one_of(".-:?!")) {
      const Reading name =
          operates ? symbol.entry->plural | symbol.entry->spoken : symbol.entry->spoken;
      text.offer_if(usual, symbol.end, Kind::kVerbatim,
                    usual || alone || mark.is(".") ? name : rare(name));
    }
    if (extension || (usual && !snake && !mark.is("#"))) return;
    droppable = true;
  }
  if (text.claimed() && text.has(at, kCurrency)) return;
  // "1/2" is not "one two", though "9/11" is "nine eleven".
  const bool bar = mark.is("/") && inside && between_numbers &&
                   (text.inside(Kind::kFraction) || plain_fraction(text, at));
  if (bar) return text.offer(at + 1, Kind::kPlain, "over");
  text.offer(at + 1, Kind::kPunct, droppable ? silence() : say(mark.folded), Span::kAsWritten);
}

}  // namespace verbeam::text

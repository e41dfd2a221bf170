// Bare numbers and ordinals.

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

constexpr int kMaxParts = 16;
// A longer chain of digits and marks is read in pieces.
constexpr int kMaxChainTokens = SpanFinder::kReach / 4;

bool group_of(const Token& token, int size) { return token.digits() && token.size() == size; }

// The end of "1,234,567", or of India's "12,34,567".
int end_of_comma_groups(const Scanner& text, int at) {
  int end = at + 1;
  while (end - at < kMaxParts && text.joins_digits(end, ",") && group_of(text[end + 1], 2))
    end += 2;
  const bool indian = end > at + 1;
  if (indian &&
      (text[at].size() > 2 || !text.joins_digits(end, ",") || text[end + 1].size() != 3)) {
    return at + 1;
  }
  while (end - at < kMaxChainTokens && text.joins_digits(end, ",") && group_of(text[end + 1], 3))
    end += 2;
  return end;
}

// The end of "200 000". With ordinary spaces only a group such as "000" shows that it is no list.
int end_of_spaced_groups(const Scanner& text, int at) {
  if (text[at - 1].digits() || text.joins_digits(at - 1, "-/:.")) return at + 1;
  int end = at + 1;
  bool sure = false;
  for (; end - at < 6 && group_of(text[end], 3); ++end) {
    const bool narrow_space = !is_ascii(text[end].text.data()[-1]);
    sure |= narrow_space || text[end].is("000");
  }
  return sure && !text.joins_digits(end, "-/:") ? end : at + 1;
}

// "1.2.3" and "192.168.0.1".
bool read_dotted(Scanner& text, int at) {
  int end = at + 1;
  while (end - at < kMaxChainTokens && text.joins_digits(end, ".")) end += 2;
  if (end < at + 5) return false;
  const bool host = end == at + 7;
  const Reading dot = host ? say("dot") | rare("point") : say("point") | "dot";
  std::vector<Reading> parts;
  for (int i = at; i < end; i += 2) {
    const std::string_view digits = text[i].text;
    const bool code = digits[0] == '0' || digits.size() > (host ? 1 : 4);
    if (i > at) parts.push_back(dot);
    parts.push_back(code ? digits_first(digits) : count_first(digits));
  }
  text.offer(end, Kind::kDigit, sequence(parts));
  return true;
}

// "1234 people" counts them; "in 1234 people fled" and "the 1994 elections" do not.
bool counts_things(const Scanner& text, int at) {
  const Token &before = text[at - 1], &after = text[at + 1];
  const bool range = text[at + 1].dash() && text[at + 2].digits();
  if (range && text.has(at + 3, kUnit) && !text[at + 3].capitalized) return true;
  if (text[at].text >= "1700" || before.is("in") || before.is("the") || before.is("by") ||
      before.is("since") || !after.word() || after.capitalized || text.has(at + 1, kFunctionWord)) {
    return false;
  }
  return after.folded.ends_with('s') || after.is("people") || after.is("men") || after.is("feet");
}

void read_integer(Scanner& text, int at) {
  const std::string_view digits = text[at].text;
  const int size = text[at].size(), end = at + 1;
  const bool in_code = !text.starts_word(at) && text[at - 1].word();
  const bool hyphenated = text[at].tight && text.attached(at - 1, "-") && text[at - 2].upper;
  const bool round = digits.ends_with("000");
  const int state = at - 1 - text[at - 1].is(",");
  const bool postal = size == 5 && text.has(state, kState) && text[state].upper &&
                      (!text.tokens().caseless() || text[state - 1].is(","));
  if (size == 4 && digits[0] == '0' && (text.has(end, kZone) || text[end].is("hours"))) {
    const Reading clock = two_digits(digits.substr(0, 2)) +
                          (digits.ends_with("00") ? "hundred" : two_digits(digits.substr(2)));
    return text.offer(end, Kind::kTime, valued(value_of(digits), clock) | digits_first(digits));
  }
  if (size == 1) return text.offer(end, Kind::kCardinal, cardinal(digits));
  if (digits[0] == '0' || postal || (size > 9 && !round) || size > 21 ||
      (size > 2 && !looks_like_year(text[at]) && cued(text, at, kCodeCue)) ||
      (in_code && size > 3 && !round && !looks_like_year(text[at])) ||
      ((digits == "911" || digits == "999") &&
       (text[at - 1].folded.starts_with("call") || text[at - 1].folded.starts_with("dial")))) {
    return text.offer(end, Kind::kDigit, digits_first(digits));
  }
  if (size <= 4 && street_follows(text, end) && !looks_like_year(text[at])) {
    return text.offer(end, Kind::kAddress, pairs_first(digits));
  }
  if ((looks_like_year(text[at]) && !counts_things(text, at)) ||
      (size == 3 && text.match(end, kEra) && text[end].capitalized)) {
    return text.offer(end, Kind::kDate, year(digits));
  }
  const bool plan = digits.starts_with("40") && size == 3 &&
                    (text.attached(end, "k") || (text[end].is("(") && text[end + 1].size() == 1));
  if (size <= 4 && (in_code || hyphenated || plan || cued(text, at, kPairsCue))) {
    return text.offer(end, Kind::kAddress, pairs_first(digits));
  }
  text.offer(end, Kind::kCardinal, count_first(digits));
}

}  // namespace

std::optional<Numeral> numeral_at(const Scanner& text, int at) {
  if (text[at].is(".") && text.attached_digits(at + 1)) {
    const bool stop =
        text[at].tight && (text[at - 1].alphanumeric() || text[at - 1].one_of(".)]\""));
    if (stop || text.joins_digits(at + 2, ".")) return {};
    return Numeral{at + 2, "", text[at + 1].text, false};
  }
  if (!text[at].digits()) return {};
  if (!text[at + 1].digits() && !text.attached_digits(at + 2))
    return Numeral{at + 1, std::string(text[at].text), "", false};
  Numeral numeral{at + 1, "", "", false};
  if (text[at].size() <= 3 && text[at].text[0] != '0') {
    numeral.end = end_of_comma_groups(text, at);
    if (numeral.end == at + 1) numeral.end = end_of_spaced_groups(text, at);
  }
  numeral.grouped = numeral.end > at + 1;
  for (int i = at; i < numeral.end; ++i) {
    if (text[i].digits()) numeral.whole += text[i].text;
  }
  if (text.joins_digits(numeral.end, ".")) {
    if (text.joins_digits(numeral.end + 2, ".") && !numeral.grouped) return {};
    numeral.fraction = text[numeral.end + 1].text;
    numeral.end += 2;
  }
  return numeral;
}

bool ordinal_suffix(const Scanner& text, int at) {
  const Token& suffix = text[at];
  return suffix.tight && text[at - 1].digits() &&
         (suffix.is("st") || suffix.is("nd") || suffix.is("rd") || suffix.is("th"));
}

bool cued(const Scanner& text, int at, uint32_t roles) {
  int before = at - 1;
  while (at - before < 3 && text[before].one_of(":#.-")) --before;
  if (text[before].is("is") || text[before].is("number") || text[before].is("no")) --before;
  if (text[before].is("in") && text[before - 1].is("ending")) --before;
  // "US 101" is a road; "give us 101" is not.
  if (text[before].size() <= 2 && (!text[before].upper || text.tokens().caseless())) return false;
  return text.has(before, roles);
}

void read_number(Scanner& text, int at) {
  if (read_dotted(text, at)) return;
  const Numeral numeral = *numeral_at(text, at);
  if (!numeral.fraction.empty()) {
    const bool label = text[at - 1].is("v") || cued(text, at, kVersionCue);
    text.offer(numeral.end, Kind::kDecimal, decimal(numeral.whole, numeral.fraction, label));
  } else if (numeral.grouped) {
    const Reading count =
        cardinal(numeral.whole) | when(numeral.whole.size() == 4, rare(in_pairs(numeral.whole)));
    text.offer(numeral.end, Kind::kCardinal, count ? count : digit_by_digit(numeral.whole));
  } else {
    read_integer(text, at);
  }
}

void read_ordinal(Scanner& text, int at) {
  const std::optional<Numeral> numeral = numeral_at(text, at);
  if (!numeral || !numeral->fraction.empty()) return;
  const int end = numeral->end;
  if (ordinal_suffix(text, end) || text.attached(end, "ª") || text.attached(end, "º")) {
    // In English "º" mostly stands in for a degree sign.
    text.offer_if(!text[end].is("º"), end + 1, Kind::kOrdinal, ordinal(numeral->whole));
  } else if (text.attached(end, "ths") || text.attached(end, "rds")) {
    text.offer(end + 1, Kind::kOrdinal, inflected(ordinal(numeral->whole), plural_of));
  }
}

}  // namespace verbeam::text

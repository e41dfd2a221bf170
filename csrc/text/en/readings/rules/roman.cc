// Roman numerals, most of which are also words or initials.

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

// Those from here up hold "L", "C", "D" or "M", and are mostly something else: "MIX", "DC", "XL".
constexpr int kFirstLarge = 40;

struct RomanNumeral {
  std::string_view letters;
  int value;
  bool capitals;
  bool numbered;  // "Chapter IV"
  bool regnal;    // "Henry IV"
};

// Whether "I" after a name or a cue is a numeral. In speech it is nearly always the pronoun.
bool numeral_i(const Scanner& text, int at) {
  const Token &cue = text[at - 1], &next = text[at + 1];
  if (cue.is("war") && text[at - 2].is("world")) return true;
  if (cue.is("vol") || text.has(at - 2, kRegnalTitle)) return true;
  if (text.tokens().caseless()) return !next.word() && (cue.is("chapter") || cue.is("volume"));
  if (!cue.capitalized && !cue.is(".")) return false;
  return !next.word() || next.is("of") || next.is("and") || next.is("is") || next.is("in");
}

bool usual_letter(const Scanner& text, int at, const RomanNumeral& numeral) {
  if (!numeral.numbered && !numeral.regnal) return false;
  if (text.attached(at + 1, "-") || !text.ends_word(at + 1)) return false;
  const bool initial = !numeral.numbered && text.attached(at + 1, ".") && text.name(at + 2);
  return !initial && (numeral.value > 1 || numeral_i(text, at));
}

bool usual_without_cue(const Scanner& text, int at, const RomanNumeral& numeral) {
  if (!numeral.capitals || !text.ends_word(at + 1)) return false;
  const std::string_view letters = numeral.letters;
  if (numeral.value >= kFirstLarge) return letters.size() > 4;
  const bool word =
      letters == "iv" || letters == "vi" || letters == "xi" || letters == "xx" || letters == "xxx";
  return !word || (text.name(at - 1) && !text.tokens().caseless());
}

}  // namespace

void read_roman(Scanner& text, int at) {
  const Token& token = text[at];
  std::string_view letters = token.folded;
  if (std::string_view("ivxlcdm").find(letters[0]) == letters.npos) return;
  const bool possessive = letters.ends_with("'s"), suffixed = token.text.ends_with("th");
  if (possessive || suffixed) letters.remove_suffix(2);
  const int value = roman_value(letters);
  if (!value || !text.starts_word(at)) return;

  const bool lone = letters.size() == 1 && !suffixed, small = value < kFirstLarge;
  const bool capitals = token.capitalized && (letters.size() == 1 || token.upper || token.mixed);
  const int cue = at - 1 - (text[at - 1].is(".") && text.has(at - 2, kBeforeNumber));
  const uint32_t two_back = lone ? kRegnalTitle : kRegnalTitle | kRegnalName;
  const RomanNumeral numeral{
      .letters = letters,
      .value = value,
      .capitals = capitals,
      .numbered = text.has(cue, kNumbered) && (small || (!lone && capitals && value < 400)),
      .regnal = small && text.name(at - 1) &&
                (text.has(at - 1, kRegnalName) || text.has(at - 2, two_back))};
  const bool cued = numeral.numbered || numeral.regnal, cased = !text.tokens().caseless();
  const bool right_case = capitals || (!cased && !token.capitalized);
  const bool usual = right_case && (lone ? usual_letter(text, at, numeral)
                                         : cued || usual_without_cue(text, at, numeral));
  const bool possible =
      lone ? (text.fragment() && (cued || text.tokens().size() == 1)) ||
                 (small && capitals && cased &&
                  (value > 1 ? text.name(at - 1) : cued && text[at - 1].capitalized))
           : text.fragment() || (small && right_case) || (capitals && cased);
  if (!usual && !possible) return;

  const std::string digits = std::to_string(value);
  const Reading count = value > 1000 ? year(digits) : cardinal(digits), nth = ordinal(digits);
  const bool ranks = suffixed || (!numeral.numbered && (numeral.regnal || text[at - 1].is("the")));
  Reading reading = count | ("the" + nth) | nth;
  if (ranks) reading = suffixed ? nth : when(numeral.regnal, "the" + nth) | nth | count;
  if (possessive) reading = inflected(reading, possessive_of);
  text.offer_if(usual, at + 1, ranks ? Kind::kOrdinal : Kind::kCardinal, reading);
}

}  // namespace verbeam::text

// What names rather than counts: digit strings, telephone numbers, codes, letters and versions.

#include <algorithm>

#include "base/ascii.h"
#include "base/unicode.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

constexpr size_t kMostCodes = 96;

// A number of that length which starts so is written in that pattern.
struct NumberingPlan {
  std::string_view start, pattern;
};
constexpr NumberingPlan kPlans[] = {
    {"+1", "+# ###-###-####"}, {"02", "### #### ####"},   {"07", "##### ######"},
    {"011", "#### ### ####"},  {"01#1", "#### ### ####"}, {"01", "##### ######"},
    {"0", "#### ### ####"},    {"04", "#### ### ###"},    {"08", "#### ######"},
    {"0", "## #### ####"},     {"1#00", "#### ### ###"},  {"1", "#-###-###-####"},
    {"", "###-###-####"},      {"", "###-####"},
};

const char* kind_of(const Speech& speech, size_t at, const Digits& string) {
  const size_t size = string.digits.size();
  if (size <= 5 && street_follows(speech, string.end)) return "street_number";
  if ((size == 5 || size == 9) && speech.cued(at, kPostcode, 4)) return "postcode";
  if (const char* kind = private_kind(speech, at, size, Appearance::kDigitString)) return kind;
  return string.groups <= 2 && size > size_t(string.groups) ? "cardinal" : "digits";
}

// A whole run of numbers that comes to the length of a telephone or card number is hardly several
// numbers. An "oh" too many is an exclamation.
bool could_be_dialled(const Speech& speech, size_t at, const Digits& string) {
  const size_t size = string.digits.size();
  const auto is_year = [&](size_t place) {
    return string.digits.compare(place, 2, "19") == 0 || string.digits.compare(place, 2, "20") == 0;
  };
  if (size >= 12 && is_year(0) && is_year(4)) return false;
  const bool with_prefix = size == 11 && string.digits[0] <= '1';
  const bool ends = !speech.number(string.end).is_number() ||
                    (speech.key(string.end) == "oh" && !speech.number(string.end + 1).is_number() &&
                     (size == 10 || size == 16) && string.digits[0] > '1');
  return string.groups >= 4 &&
         (size == 7 || size == 10 || with_prefix || (size >= 12 && size <= 16)) &&
         !speech.number(at - 1).is_number() && ends && !speech.measures_many(string.end) &&
         !speech.measures_one(string.end);
}

// A letter, or "double l" and the like.
std::optional<Digits> letters_at(const Speech& speech, size_t at) {
  const size_t repeats = std::max<size_t>(speech.sense(at).repeats, 1);
  const size_t letter = at + (repeats > 1);
  if (!speech.has(letter, kLetter)) return {};
  return Digits{letter + 1, std::string(repeats, char(speech.key(letter)[0] - 32))};
}

// "A" and "I" are words far more often than letters.
float cost_of_edge(const Speech& speech, size_t at) {
  return speech.is_any(at, {"a", "i"}) ? 0.7f : 0;
}

std::string pattern_of(std::string text) {
  for (char& c : text) c = is_digit(c) ? '9' : is_ascii_letter(c) ? 'A' : c;
  return text;
}

// "SW1A 1AA", "K1A 0B1"
void offer_postcode(Proposal& speech, size_t at, Digits code, float cost) {
  std::string& text = code.digits;
  if (text.size() < 5 || text.size() > 7) return;
  // The space falls within "twenty six": "M20 6FT".
  if (speech.is(code.end - 4, kTens) && speech.is(code.end - 3, kUnit))
    text.insert(text.size() - 3, 1, '0');
  const std::string pattern = pattern_of(text.insert(text.size() - 3, 1, ' '));
  for (const std::string_view known :
       {"A9 9AA", "A99 9AA", "AA9 9AA", "AA99 9AA", "A9A 9AA", "AA9A 9AA", "A9A 9A9"}) {
    if (pattern == known) speech.offer(at, code.end, Shape::kPostcode, cost, text);
  }
}

void offer_code(Proposal& speech, size_t at, const Digits& code) {
  std::string text = code.digits;
  const std::string pattern = pattern_of(text);
  const bool mixed =
      pattern.find('9') != pattern.npos && pattern.find_first_not_of('9') != pattern.npos;
  if (pattern.ends_with('-') || pattern.ends_with('/') ||
      (!mixed && pattern.find('-') == pattern.npos))
    return;
  float cost = code.cost + cost_of_edge(speech, at) + cost_of_edge(speech, code.end - 1);
  // "seven p m" and "five m g" have better forms.
  const size_t letters = pattern.find_first_not_of('9');
  for (size_t word = at + 1; letters > 0 && word < code.end; ++word) {
    if (!speech.has(word, kLetter)) continue;
    const std::vector<Unit> units = speech.units_at(word);
    if (speech.past_meridiem(word) > word || (!units.empty() && units[0].end >= code.end))
      cost += 4;
    break;
  }
  offer_postcode(speech, at, code, cost);
  if (letters > 0 && letters + 1 == text.size() && (text.back() == 'X' || text.back() == 'P'))
    text.back() += 32;
  if (text[0] == 'I' && pattern.size() <= 4 && pattern.find('A', 1) == pattern.npos &&
      is_digit(text[1])) {
    text.insert(1, "-");
  }
  Candidate& offered = speech.offer(at, code.end, Shape::kCode, cost, text);
  if (pattern.find('A') != pattern.npos) return;
  Digits string = code;
  std::erase_if(string.digits, [](char c) { return !is_digit(c); });
  string.groups = static_cast<int>(string.digits.size());
  offered.kind = pattern == "99999-9999" ? "postcode"
                 : pattern.ends_with("999-9999") && string.groups < 15
                     ? "telephone"
                     : kind_of(speech, at, string);
}

// The digits of a code or a version, which run as far as they can.
std::vector<Digits> numerals_at(const Speech& speech, size_t at) {
  std::vector<Digits> found = strings_at(speech, at);
  for (Digits& string : found) {
    // Alone, "one hundred five" is 105, and no 100 and 5.
    const auto is_whole = [&](const Digits& other) {
      return other.groups == 1 && other.end == string.end;
    };
    if (string.groups == 1) {
      string.cost = 0;
    } else if (std::ranges::any_of(found, is_whole)) {
      string.cost += 5;
    }
  }
  return found;
}

// The first word that no digit string could take.
size_t past_digits(const Speech& speech, size_t at) {
  const size_t limit = at + kLongestSpan;
  while (at < limit && !speech.has(at, kLetter) &&
         (speech.number(at).rank != kNone || speech.sense(at).repeats || speech.has(at, kFiller)))
    ++at;
  return at;
}

// "ubuntu twenty two oh four", "python three eleven": the point goes unsaid.
void write_release(Proposal& speech, size_t at) {
  if (!speech.has(at - 1, kSoftware)) return;
  for (const Digits& pair : pairs_at(speech, at)) {
    const int value = value_of(pair);
    // A year, or a course for beginners.
    if (pair.form != kCardinal || (value >= 1950 && value <= 1999) ||
        (value > 2010 && value <= 2060) || value == 101)
      continue;
    std::string text = pair.digits;
    text.insert(text.size() - 2, 1, '.');
    speech.offer(at, pair.end, Shape::kVersion, -4, std::move(text)).cost_in_parts = 0;
  }
}

}  // namespace

std::string as_telephone(const std::string& digits) {
  // From abroad, a British number loses its zero and keeps its groups.
  if (digits.starts_with("+44") && digits.size() == 13)
    return "+44 " + as_telephone("0" + digits.substr(3)).substr(1);
  for (const auto& [start, pattern] : kPlans) {
    const auto fits = [](char wanted, char digit) { return wanted == '#' || wanted == digit; };
    const auto is_place = [](char c) { return c == '#' || c == '+'; };
    if (std::ranges::count_if(pattern, is_place) != std::ssize(digits) ||
        !std::equal(start.begin(), start.end(), digits.begin(), fits) ||
        (digits[0] == '+') != (pattern[0] == '+')) {
      continue;
    }
    std::string written(pattern);
    auto digit = digits.begin();
    for (char& c : written) c = is_place(c) ? *digit++ : c;
    return written;
  }
  return digits;
}

void write_digit_strings(Proposal& speech, size_t at) {
  const bool plus = speech.key(at) == "plus";
  for (const Digits& string : numerals_at(speech, at + plus)) {
    const size_t size = string.digits.size();
    const bool dialled = could_be_dialled(speech, at, string);
    const auto offer = [&](Shape shape, float cost, const std::string& text) -> Candidate& {
      Candidate& offered =
          speech.offer(at, string.end, shape, string.cost + cost - 3 * dialled, text);
      if (dialled) offered.cost_in_parts = 0.7f;
      return offered;
    };
    if (size >= kShortestTelephone && size <= kLongestTelephone) {
      const std::string digits = (plus ? "+" : "") + string.digits, text = as_telephone(digits);
      offer(Shape::kTelephone, plus ? -1 : text == digits ? 2 : 0.2f, text);
    }
    // A number that is said whole differs from a count only by its comma.
    if (plus || (string.groups == 1 && (size < 4 || speech.tied(string.end - 1)))) continue;
    const bool after_acronym = speech.has(at - 1, kLetter) && speech.has(at - 2, kLetter);
    const bool labelled =
        speech.has(at - 1, kLabel) || (after_acronym && size > 5 && !string.digits.ends_with("00"));
    // A count has no such label before it.
    float cost = labelled ? (string.groups == 1 ? -4 : -0.5f) : string.groups <= 2 ? 0.3f : 0;
    // "four, six weeks" and "two, two fronts" are no digit strings.
    if (size == 2 && string.digits[0] != '0' && !labelled)
      cost += speech.measures_many(string.end) || speech.key(at) == speech.key(at + 1) ? 12 : 2.5f;
    Candidate& digits = offer(Shape::kDigits, cost, string.digits);
    digits.kind = kind_of(speech, at, string);
    if (labelled && string.groups == 1 && size > 4) digits.cost_in_parts = 0;
  }
  // "seven forty sevens"
  for (const std::vector<Digits>& numbers : {pairs_at(speech, at), below_hundred_at(speech, at)}) {
    for (const Digits& number : numbers) {
      if (number.form != kPlural) continue;
      speech.offer(at, number.end, Shape::kDigits, 1, with_plural_ending(speech, number)).kind =
          "cardinal";
    }
  }
}

void write_codes(Proposal& speech, size_t at) {
  if (speech.key(at) == "covid" && speech.key(at + 1) == "nineteen") {
    speech.offer(at, at + 2, Shape::kCode, -2, "COVID-19");
  }
  const size_t after = past_digits(speech, at);
  if (!speech.has(after, kLetter) && !speech.is_any(after, {"dash", "hyphen", "slash"})) return;
  std::vector<Digits> codes{{at, "", 0, kCardinal, 0}};
  for (size_t i = 0; i < codes.size() && codes.size() < kMostCodes; ++i) {
    const Digits code = codes[i];
    const bool after_digit = !code.digits.empty() && is_digit(code.digits.back());
    const auto add = [&](size_t end, std::string_view text, float cost) {
      codes.push_back({end, code.digits + std::string(text), code.cost + cost});
      offer_code(speech, at, codes.back());
    };
    if (const auto letters = letters_at(speech, code.end)) {
      // "o" is zero among digits, and a letter in "h two o" and "c o two".
      const bool zero = letters->digits[0] == 'O' && after_digit &&
                        (speech.number(letters->end).is_number() || code.digits.size() == 1 ||
                         is_digit(code.digits.end()[-2]));
      const bool before_digits = speech.is_digit_word(letters->end) &&
                                 speech.is_digit_word(letters->end + 1) &&
                                 speech.is_digit_word(letters->end + 2);
      if (!zero) add(letters->end, letters->digits, 4 * (letters->digits == "O" && before_digits));
    }
    if (!code.digits.empty() && code.digits.back() != '-' && code.digits.back() != '/') {
      if (speech.is_any(code.end, {"dash", "hyphen"})) add(code.end + 1, "-", -0.5f);
      if (speech.key(code.end) == "slash") add(code.end + 1, "/", 1);
    }
    if (after_digit || (speech.key(code.end) == "o" && !speech.number(code.end + 1).is_number()))
      continue;
    for (const Digits& digits : numerals_at(speech, code.end)) {
      const bool stops_short =
          speech.number(digits.end).is_number() && speech.key(digits.end) != "o";
      // Plain digits are no code, and a long run of them has many starts.
      if (stops_short && (code.digits.empty() || digits.groups > 4)) continue;
      const bool letter_o = (digits.groups <= 3 && speech.key(code.end) == "o") ||
                            (digits.groups == 2 && speech.key(digits.end - 1) == "o");
      add(digits.end, digits.digits, digits.cost + 2 * letter_o);
    }
  }
}

void write_letters(Proposal& speech, size_t at) {
  std::string text;
  for (size_t end = at; end - at < kLongestSpan;) {
    const std::string_view key = speech.key(end);
    const bool possessive = key.size() == 3 && key.ends_with("'s") && is_ascii_letter(key[0]);
    if (possessive && !text.empty()) {
      speech.offer(at, end + 1, Shape::kLetters, cost_of_edge(speech, at),
                   text + char(key[0] - 32) + "'s");
    }
    // "r and d", "a t and t"
    if (key == "and" && !text.empty() && text.size() <= 2 && speech.has(end + 1, kLetter)) {
      speech.offer(at, end + 2, Shape::kLetters, 1, text + "&" + char(speech.key(end + 1)[0] - 32));
    }
    const auto letters = letters_at(speech, end);
    if (!letters) break;
    text += letters->digits, end = letters->end;
    if (text.size() < 2) continue;
    const float cost = speech.has(end, kLetter) + speech.has(at - 1, kLetter) * 0.5f;
    const char* small = text == "EG"   ? "e.g."
                        : text == "IE" ? "i.e."
                        : text == "PP" ? "pp"
                                       : nullptr;
    speech.offer(at, end, Shape::kLetters, cost, small ? small : text);
    if (text.size() < 3) continue;
    std::string spelled(1, text[0]);
    for (const char letter : std::string_view(text).substr(1)) (spelled += '-') += letter;
    speech.offer(at, end, Shape::kSpelling, cost + 0.1f, spelled);
  }
}

void write_versions(Proposal& speech, size_t at) {
  write_release(speech, at);
  const bool prefixed = speech.key(at) == "v";
  const size_t after = past_digits(speech, at + prefixed);
  if (!speech.is_any(after, {"point", "dot", "o", "a"})) return;
  // `groups` counts the parts.
  std::vector<Digits> versions{{at + prefixed, prefixed ? "v" : "", 0, kCardinal, 0}};
  for (size_t i = 0; i < versions.size() && versions.size() < kMostCodes; ++i) {
    const Digits head = versions[i];
    const bool goes_on = head.groups > 0;
    if (goes_on && !speech.is_any(head.end, {"point", "dot"})) continue;
    std::vector<Digits> parts = numerals_at(speech, head.end + goes_on);
    if (goes_on && speech.key(head.end + 1) == "x") parts.push_back({head.end + 2, "x"});
    for (const Digits& part : parts) {
      if (part.digits.size() > 5) break;
      const Digits& version =
          versions.emplace_back(part.end, head.digits + (goes_on ? "." : "") + part.digits,
                                head.cost + part.cost, kCardinal, head.groups + 1);
      // With one "point" it is a decimal.
      const bool decimal =
          version.groups == 2 && !prefixed && speech.key(head.end) == "point" && part.digits != "x";
      if (goes_on && !decimal)
        speech.offer(at, part.end, Shape::kVersion, version.cost - 0.5f, version.digits);
    }
  }
}

}  // namespace verbeam::formatting::en

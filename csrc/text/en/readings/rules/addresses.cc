// Telephone numbers and their like, web and mail addresses, and street addresses.

#include <algorithm>

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

constexpr size_t kMaxGroups = 12;
constexpr int kMaxAddressTokens = 400;

// Digits in groups: "+1 (555) 123-4567".
struct Groups {
  std::vector<std::string_view> digits;
  int end = 0;
  int hyphens = 0, dots = 0;
  bool bracketed = false;

  bool shaped(std::initializer_list<size_t> sizes) const {
    return std::ranges::equal(digits, sizes, {}, &std::string_view::size);
  }
};

// With `spaces`, a space may part the groups too.
Groups groups_at(const Scanner& text, int at, bool spaces) {
  Groups groups;
  while (groups.digits.size() < kMaxGroups) {
    const bool bracket = groups.digits.size() < 2 && text[at].is("(") &&
                         text.attached_digits(at + 1) && text.attached(at + 2, ")");
    if (!bracket && !text[at].digits()) break;
    groups.digits.push_back(text[at + bracket].text);
    groups.bracketed |= bracket;
    groups.end = at += bracket ? 3 : 1;
    if (text[at].tight && text[at + 1].tight && (text[at].dash() || text[at].is("."))) {
      if (text[at + 1].digits()) ++(text[at].is(".") ? groups.dots : groups.hyphens);
      ++at;
    } else if (!spaces && !bracket && !text[at].is("(") &&
               !(groups.bracketed && groups.digits.size() < 3)) {
      break;
    }
  }
  return groups;
}

size_t digit_count(const Groups& groups) {
  size_t count = 0;
  for (const std::string_view group : groups.digits) count += group.size();
  return count;
}

// With `national`, the area code "800" is "eight hundred".
Reading read_groups(const Groups& groups, bool national, bool maybe_a_list = false) {
  Reading words = silence();
  std::string all;
  for (const std::string_view group : groups.digits) {
    const bool toll_free =
        national && all.size() <= 1 && group.size() == 3 && group.ends_with("00");
    if (!all.empty() && groups.hyphens) words += maybe(rare("dash"));
    // The "twenty" of "20 5" would run into the next number.
    const bool open =
        maybe_a_list && group.ends_with('0') && group.data() != groups.digits.back().data();
    words += open ? digit_by_digit(group) : toll_free ? pairs_first(group) : digits_first(group);
    all += group;
  }
  return valued(value_of(all), words);
}

// Whether two numbers with a hyphen are a code, not a range or a score.
bool pair_is_code(const Scanner& text, int at, const Groups& groups) {
  const std::string_view first = groups.digits[0], second = groups.digits[1];
  if (looks_like_year(text[at]) && second.size() <= 2) return false;
  if ((first[0] == '0' && first.size() > 2) || (second[0] == '0' && second.size() > 2)) return true;
  if (groups.shaped({3, 4})) return !(first.ends_with('0') && second.ends_with("00"));
  return second.size() > first.size() + 3 || groups.shaped({5, 4});
}

bool is_code(const Scanner& text, int at, const Groups& groups, bool announced) {
  const size_t count = groups.digits.size();
  const size_t digits = digit_count(groups);
  if (announced) return digits >= 7 && (count > 1 || digits >= 10) && groups.dots != 1;
  if (groups.shaped({3, 3, 4}) || groups.shaped({1, 3, 3, 4})) return groups.dots != 1;
  if (groups.dots || count < 2) return false;
  if (groups.bracketed)
    return groups.digits[0].size() <= 5 && groups.digits[0][0] == '0' && digits >= 9;
  if (groups.hyphens == 0) return groups.digits[0][0] == '0' && digits >= 9;
  return count == 2 ? pair_is_code(text, at, groups)
                    : digits > 2 * count || groups.digits[0][0] == '0';
}

Reading web_word(const Token& word) {
  const Reading whole = breakable_word(word.folded);
  if (!word.ascii || word.folded.find('\'') != word.folded.npos) return whole;
  if (word.is("www")) return spelled("www") | rare(say("triple w") | "dub dub dub") | rare(whole);
  const bool letters = word.size() <= 5 && word.folded.find_first_of("aeiouy") == word.folded.npos;
  return letters ? spelled(word.folded) | whole : whole;
}

Reading web_part(const Scanner& text, int at) {
  const Token& token = text[at];
  if (token.word()) return web_word(token);
  if (token.digits()) {
    if (looks_like_year(token)) return year(token.text);
    return (token.size() <= 2 || token.text.ends_with("000")) && token.text[0] != '0'
               ? count_first(token.text)
               : digits_first(token.text);
  }
  if (token.is("#")) return "hash";
  const auto symbol = text.match(at, kSpokenSymbol | kSilentSymbol | kOperator);
  return symbol ? symbol.entry->spoken : silence();
}

// The end of a web, mail or file address, or 0.
int end_of_web_address(const Scanner& text, int at) {
  const bool scheme =
      text.attached(at + 1, ":") && text.attached(at + 2, "/") && text.attached(at + 3, "/");
  bool found = scheme || (text[at].is("www") && text.attached(at + 1, "."));
  bool mail = false;
  int end = 0;
  for (int i = at + 1; text[i].tight && i - at < kMaxAddressTokens; ++i) {
    if (text[i].alphanumeric()) {
      end = i + 1;
      if (!text[i].word() || !text[i - 1].is(".")) continue;
      // "home.It was" lacks a space; it is no address.
      const bool sentence = text[i].capitalized && !text[i].upper;
      const bool initials =
          text[i].size() == 1 || (text[i - 2].size() == 1 && text[i].size() == 2 && i == at + 2);
      found |= mail || (text.has(i, kDomain) && !sentence && !initials &&
                        !(text[at].digits() && i == at + 2 && text[i].size() < 3));
    } else if (text[i].one_of(found ? ".-_@+&/:?=%#~" : ".-_@+&")) {
      if (!found && text[i].is(".") && text[i - 1].is(".")) break;
      mail |= text[i].is("@");
      if (text[i].is("/") && end == i) end = i + 1;
    } else {
      break;
    }
  }
  return found ? end : 0;
}

bool ends_street_name(const Scanner& text, int at) {
  if (text[at].word() && ordinal_suffix(text, at)) return true;
  return text.name(at) && !text.has(at, kTitle);
}

// Whether "St" or "Dr" closes the name of a street, and opens no name of a saint or a doctor.
bool is_street(const Scanner& text, int at) {
  if (!ends_street_name(text, at - 1) || text[at].tight) return false;
  bool numbered = ordinal_suffix(text, at - 1);
  for (int i = at - 2; i >= at - 4 && !numbered; --i) {
    numbered = text[i].digits() && street_follows(text, i + 1);
  }
  const int next = at + 1 + text.attached(at + 1, ".");
  if (text.has(at, kTitle) && text.name(next) && !text.has(next, kDirection)) {
    return numbered && !looks_like_year(text[at - 2]);
  }
  const bool cased = !text.tokens().caseless();
  return numbered || (cased && text[at].capitalized && !text[at].upper);
}

}  // namespace

void read_telephone(Scanner& text, int at) {
  if (!text[at].digits() && !text[at].one_of("+(")) return;
  const bool plus = text[at].is("+");
  if ((plus && !text.starts_word(at)) || text.joins_digits(at - 1, ".,/:")) return;
  if (!plus && text[at].digits() && text[at + 1].word()) return;
  const bool announced = plus || cued(text, at, kCodeCue);
  Groups groups = groups_at(text, at + plus, true);
  // Only a cue, a leading zero or the North American shape joins groups across spaces.
  const bool national = groups.shaped({3, 3, 4}) || groups.shaped({1, 3, 3, 4});
  if (!announced && !national && groups.digits.size() > 1 && !groups.dots &&
      !text[at - 1].digits() && digit_count(groups) >= 7 && !text.joins_digits(groups.end, ",/:")) {
    text.offer(groups.end, Kind::kTelephone, rare(read_groups(groups, false, true)), Span::kOther);
  }
  if (!announced && !national && (groups.hyphens || text[at].text[0] != '0')) {
    groups = groups_at(text, at, false);
  }
  const bool vanity = groups.shaped({1, 3}) && groups.digits[0] == "1" &&
                      groups.digits[1][0] == '8' && text.attached(groups.end, "-") &&
                      text[groups.end + 1].word();
  if (groups.digits.empty() || text.joins_digits(groups.end, ",/:") ||
      !(vanity || is_code(text, at, groups, announced))) {
    return;
  }
  const Reading words = (plus ? "plus" : silence()) + read_groups(groups, national || vanity);
  const bool measured = groups.digits.size() == 2 && text.has(groups.end, kUnit | kScale);
  text.offer_if(!measured, groups.end, Kind::kTelephone, words);
}

void read_web_address(Scanner& text, int at) {
  if (!text[at + 1].tight || !text.starts_word(at)) return;
  if (text[at].tight && text[at - 1].one_of(".-_+&") && text[at - 1].tight &&
      text[at - 2].alphanumeric())
    return;
  const int end = end_of_web_address(text, at);
  if (!end) return;
  std::vector<Reading> parts;
  for (int i = at; i < end; ++i) parts.push_back(web_part(text, i));
  text.offer(end, Kind::kElectronic, sequence(parts));
}

bool street_follows(const Scanner& text, int at) {
  if (text[at].tight) return false;
  for (int i = at; i < at + 5; ++i) {
    const bool shortened =
        text[i].size() <= 4 && !text[i].is("road") && !text[i].is("lane") && !text[i].is("way");
    if (i > at && text.has(i, kStreet) && !text[i].tight && (text.name(i) || shortened))
      return true;
    if (text[i].digits() && ordinal_suffix(text, i + 1)) {
      ++i;
    } else if (i > at && text[i].is(".") && text.has(i - 1, kDirection)) {
      continue;
    } else if (!text.name(i) || (text.tokens().caseless() && i > at + 1)) {
      return i > at && text.has(i, kStreet) && ordinal_suffix(text, i - 1);
    }
  }
  return false;
}

void read_address_word(Scanner& text, int at) {
  if (const auto street = text.match(at, kStreet);
      street && street.entry->spoken && !text[at].tight) {
    const bool usual = is_street(text, at);
    text.offer_if(usual, usual ? text.past_stop(at + 1) : at + 1, Kind::kAddress,
                  street.entry->spoken);
  }
  if (const auto direction = text.match(at, kDirection)) {
    const int end = at + 1 + text.attached(at + 1, ".");
    const bool usual = text[at - 1].digits() && !text[at].tight && street_follows(text, end);
    if (usual || text[at - 1].digits() || text.has(at - 1, kStreet) || text[at - 1].is("°")) {
      text.offer_if(usual, usual ? end : at + 1, Kind::kAddress, direction.entry->spoken);
    }
  }
  if (const auto state = text.match(at, kState); state && text[at].upper) {
    const bool after_town = text[at - 1].is(",") && text.name(at - 2);
    const Token& code = text[at + 1 + text[at + 1].is(",")];
    const bool postal = code.digits() && code.size() == 5;
    if (after_town && (postal || !text.tokens().caseless())) {
      text.offer_if(postal, at + 1, Kind::kAddress, state.entry->spoken);
    }
  }
}

}  // namespace verbeam::text

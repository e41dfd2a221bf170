#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

// A part of a date: how to say it, and where it ends.
struct Part {
  Reading reading;
  int end = 0;
  explicit operator bool() const { return static_cast<bool>(reading); }
};

int up_to(const Token& token, int most) {
  const int value =
      token.digits() && token.size() <= 2 ? static_cast<int>(value_of(token.text)) : 0;
  return value <= most ? value : 0;
}

Reading month_first(Reading month, std::string_view day) {
  return month + ((maybe("the") + ordinal(day)) | rare(cardinal(day)));
}

// With `article` false, the text has its own "the".
Reading day_first(Reading month, std::string_view day, bool article) {
  const Reading the = article ? say("the") | silence() : silence();
  return ((the + ordinal(day) + (say("of") | rare(silence()))) | rare(cardinal(day))) + month;
}

Part month_at(const Scanner& text, int at) {
  const auto month = text.match(at, kMonth);
  if (!month) return {};
  std::string name;
  append_usual(name, month.entry->spoken);
  if (name.size() == text[at].text.size()) return {text[at].text, at + 1};
  const bool stop = text.attached(at + 1, ".") && text[at + 2].digits();
  return {month.entry->spoken | rare(text[at].folded), stop ? at + 2 : text.past_stop(at + 1)};
}

// Where a day of the month ends, or 0.
int end_of_day(const Scanner& text, int at) {
  if (!up_to(text[at], 31)) return 0;
  const int end = at + 1 + ordinal_suffix(text, at + 1);
  const bool goes_on = text.joins_digits(end, ":./") || text[end].is("%") ||
                       text.has(end, kScale) ||
                       (text.joins_digits(end, ",") && text[end + 1].size() == 3);
  return goes_on || (text[end].tight && text[end].word() && !text.has(end, kMonth)) ? 0 : end;
}

// The year that may close a date; silence if there is none.
Part closing_year(const Scanner& text, int at, bool hyphenated) {
  const bool hyphen = hyphenated && text.joins_digits(at, "-/");
  const int start = at + (hyphen || text[at].is(","));
  const bool short_year = text[start].digits() && text[start].size() == 2 && hyphen;
  if ((!looks_like_year(text[start]) && !short_year) || text.joins_digits(start + 1, ".:") ||
      text.attached(start + 1, "s")) {
    return {silence(), at};
  }
  return {maybe(rare("of")) + year(text[start].text), start + 1};
}

// "may", "march" and "mar" are also verbs.
bool may_be_verb(const Scanner& text, int at) {
  return (text[at].is("may") || text[at].is("march") || text[at].is("mar")) &&
         (!text[at].capitalized || text.tokens().caseless());
}

void read_from_month(Scanner& text, int at) {
  const Part month = month_at(text, at);
  if (!month || !text.starts_word(at)) return;
  const bool hyphen = text.joins_digits(month.end, "-");
  const int day = month.end + (hyphen || text[month.end].is("the"));
  if (const int end = end_of_day(text, day)) {
    const Part last = closing_year(text, end, hyphen);
    const std::string_view digits = text[day].text;
    Reading words = text[day - 1].is("the") ? month.reading + "the" + ordinal(digits)
                                            : month_first(month.reading, digits);
    words |= rare(day_first(month.reading, digits, true));
    const bool counts = may_be_verb(text, at) && last.end == end && text.has(end, kUnit);
    text.offer_if(!counts, last.end, Kind::kDate, words + last.reading);
  } else if (const Part last = closing_year(text, month.end, true); last.end > month.end) {
    text.offer(last.end, Kind::kDate, month.reading + last.reading);
  }
}

void read_from_day(Scanner& text, int at) {
  const int after_day = end_of_day(text, at);
  if (!after_day || !text.starts_word(at)) return;
  const bool hyphen = text[after_day].tight && text[after_day].one_of("-/");
  const int name = after_day + (hyphen || text[after_day].is("of"));
  const Part month = month_at(text, name);
  if (!month) return;
  const Part last = closing_year(text, month.end, hyphen);
  const bool bare = last.end == month.end && after_day == at + 1;
  // In "5 May 3, 2001" the month belongs to the day after it.
  const int next_day = end_of_day(text, month.end);
  const bool taken =
      next_day && (next_day > month.end + 1 || closing_year(text, next_day, false).end > next_day);
  const bool usual = !bare || (!may_be_verb(text, name) && !taken);
  const bool article = !text[at - 1].is("the");
  const Reading words = day_first(month.reading, text[at].text, article) |
                        rare(month_first(month.reading, text[at].text));
  text.offer_if(usual, last.end, Kind::kDate, words + last.reading);
}

// "2016-11-03", "11/17/05", "15.01.2020" and "3/14".
void read_numeric(Scanner& text, int at) {
  if (!text.joins_digits(at + 1, "-/.") || text.joins_digits(at - 1, "-/.")) return;
  const std::string_view separator = text[at + 1].folded;
  const bool has_year = text.joins_digits(at + 3, separator);
  if (has_year ? text.joins_digits(at + 5, separator) : separator != "/") return;
  const bool article = !text[at - 1].is("the");
  if (has_year && looks_like_year(text[at])) {
    const int number = up_to(text[at + 2], 12);
    if (!number || !up_to(text[at + 4], 31)) return;
    const Reading month = text.tables().month(number);
    const std::string_view day = text[at + 4].text;
    return text.offer(
        at + 5, Kind::kDate,
        (day_first(month, day, article) | month_first(month, day)) + year(text[at].text));
  }
  const Token& last = text[at + 4];
  if (has_year && !looks_like_year(last) && last.size() != 2) return;
  const int first = up_to(text[at], 31), second = up_to(text[at + 2], 31);
  if (!first || !second) return;
  // 1/2/2024 and 2/1/2024 share their readings, but are not the same text.
  const auto month = [&](int number) {
    if (number > 12) return Reading();
    const Reading name = text.tables().month(number);
    return first <= 12 && second <= 12 ? valued({Value::kDate, 100.0 * first + second}, name)
                                       : name;
  };
  const Reading american = month_first(month(first), text[at + 2].text) |
                           rare(day_first(month(first), text[at + 2].text, article));
  const Reading european = day_first(month(second), text[at].text, article) |
                           rare(month_first(month(second), text[at].text));
  const Reading words = separator == "." ? european | american : american | european;
  if (!has_year) {
    const bool dated =
        (text[at - 1].is("on") || text.has(at - 1, kWeekday) || text[at].text[0] == '0') &&
        !text[at + 3].is("of") && !text.has(at + 3, kUnit) && text[at].folded != "24";
    return text.offer_if(dated, at + 3, Kind::kDate, words);
  }
  // "3.11.10" is more often a version.
  const bool usual = last.size() == 4 || separator != "." || text[at + 2].text[0] == '0';
  text.offer_if(usual, at + 5, Kind::kDate, words + year(last.text));
}

// "2Q22": the second quarter of twenty two.
void read_quarter(Scanner& text, int at) {
  const Token& last = text[at + 2];
  if (!text.attached(at + 1, "q") || !up_to(text[at], 4) || !text.attached_digits(at + 2)) return;
  if (last.size() != 2 && !looks_like_year(last)) return;
  const Reading words = maybe("the") + ordinal(text[at].text) + "quarter" + maybe("of");
  text.offer(at + 3, Kind::kDate, words + year(last.text), Span::kOther);
}

void read_weekday(Scanner& text, int at) {
  const auto weekday = text.match(at, kWeekday);
  if (!weekday) return;
  const int end = at + 1 + text.attached(at + 1, "."), next = end + text[end].is(",");
  const bool dated = text.has(next, kMonth) ||
                     (text[next].digits() && text.has(next + 1, kMonth)) ||
                     (text[next].digits() && text.joins_digits(next + 1, "/-") &&
                      text.joins_digits(next + 3, "/-"));
  if (dated && (text[at].capitalized || text.tokens().caseless())) {
    text.offer(end, Kind::kDate, weekday.entry->spoken);
  } else if (!text[at].is("sun") && !text[at].is("sat") && !text[at].is("wed")) {
    text.offer(at + 1, Kind::kDate, weekday.entry->spoken, Span::kOther);
  }
}

}  // namespace

void read_date(Scanner& text, int at) {
  if (text[at].digits()) {
    read_numeric(text, at);
    read_from_day(text, at);
    read_quarter(text, at);
  } else if (text.has(at, kMonth | kWeekday)) {
    read_from_month(text, at);
    read_weekday(text, at);
    if (const Part month = month_at(text, at); month && !text.claimed() && text[at].size() <= 4) {
      text.offer(at + 1, Kind::kDate, month.reading, Span::kOther);
    }
  }
}

// "1980s", "'80s", "747's" and "'05".
void read_decade(Scanner& text, int at) {
  const bool elided = (text[at].is("'") || text[at].is("‘")) && text.starts_word(at) &&
                      text.attached_digits(at + 1) && text[at + 1].size() == 2;
  at += elided;
  if (!text[at].digits()) return;
  const std::string_view digits = text[at].text;
  const bool apostrophe = text.attached(at + 1, "'");
  const int suffix = at + 1 + apostrophe;
  if (!text.attached(suffix, "s") || !text.ends_word(suffix + 1)) {
    if (elided && !apostrophe && text.ends_word(at + 1) && !text[at + 1].is("%")) {
      text.offer(at + 1, Kind::kDate, year(digits));
    }
    return;
  }
  if (digits.size() > 4) return;
  const bool round = digits.size() > 1 && digits.back() == '0';
  Reading words = digits.size() == 1 ? cardinal(digits) : year(digits);
  if (digits == "100" || digits == "1000")
    words = (digits == "100" ? "hundred" : "thousand") | words;
  const bool usual = round || (!apostrophe && digits.size() > 2);
  text.offer_if(usual, suffix + 1, Kind::kDate, inflected(words, plural_of));
}

}  // namespace verbeam::text

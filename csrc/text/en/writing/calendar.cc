// time = hour [minutes [seconds] | "hundred" | "o'clock"] [meridiem]
// date = month day [year] | ["the"] day "of" month [year] | year | decade | month day year in
// digits

#include "base/unicode.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

// "seven", "nineteen", "oh six", "zero"
std::vector<Digits> fields_at(const Speech& speech, size_t at, int most) {
  std::vector<Digits> fields =
      speech.is(at, kZero) ? two_digits_at(speech, at) : below_hundred_at(speech, at);
  std::erase_if(fields, [&](const Digits& f) { return f.form != kCardinal || value_of(f) > most; });
  return fields;
}

std::vector<Digits> sixtieths_at(const Speech& speech, size_t at) {
  std::vector<Digits> found = fields_at(speech, at, 59);
  std::erase_if(found, [](const Digits& field) { return field.digits.size() < 2; });
  if (speech.is_any(at, {"zero", "oh", "o", "double"}) && speech.is(at + 1, kZero))
    found.push_back({at + 2, "00"});
  return found;
}

std::string padded(const Digits& field) {
  return (field.digits.size() < 2 ? "0" : "") + field.digits;
}

void offer_clock(Proposal& speech, size_t at, size_t end, int hour, float cost,
                 const std::string& text) {
  const size_t after = speech.past_meridiem(end);
  if (after > end) {
    const std::string_view half = speech.key(end).starts_with('a') ? " am" : " pm";
    speech.offer(at, after, Shape::kTime, cost + (hour > 12 ? 2 : -1), text + std::string(half));
  }
  if (text.find(':') != text.npos)
    speech.offer(at, end, Shape::kTime, cost + (after > end ? 3 : 0), text);
}

// "seven hours four minutes and fifty seconds"
void write_duration(Proposal& speech, size_t at, const Digits& hours) {
  const auto counted = [&](size_t start, std::string_view unit) -> std::optional<Digits> {
    start += speech.key(start) == "and";
    for (const Digits& count : counts_at(speech, start)) {
      if (count.form == kCardinal && value_of(count) < 60 &&
          (speech.key(count.end) == unit || speech.key(count.end) == text::plural_of(unit)))
        return count;
    }
    return {};
  };
  if (!speech.is_any(hours.end, {"hour", "hours"})) return;
  const auto minutes = counted(hours.end + 1, "minute");
  const auto seconds = minutes ? counted(minutes->end + 1, "second") : minutes;
  if (!seconds) return;
  speech.offer(at, seconds->end + 1, Shape::kTime, 0,
               hours.digits + ":" + padded(*minutes) + ":" + padded(*seconds));
}

std::vector<Digits> years_at(const Speech& speech, size_t at) {
  std::vector<Digits> years = pairs_at(speech, at);
  for (const Digits& count : counts_at(speech, at)) {
    // "two thousand five" and "nineteen hundred", but not "one thousand nine hundred"
    const bool usual =
        speech.key(at) == "two" ? speech.number(at + 1).exponent == 3 : speech.is(at, kTeen);
    if (usual) years.push_back(count);
  }
  std::erase_if(years, [](const Digits& year) {
    return year.digits.size() != 4 || year.digits >= "2100" || year.form == kOrdinal ||
           year.form == kParts;
  });
  for (Digits& year : years)
    year.cost = year.digits < "1700" || year.digits > "2060" ? 0.6f : -0.1f;
  return years;
}

std::vector<Digits> days_at(const Speech& speech, size_t at) {
  std::vector<Digits> days = below_hundred_at(speech, at);
  std::erase_if(days, [](const Digits& day) { return day.form > kOrdinal || value_of(day) > 31; });
  return days;
}

// After a month or a day, a year of our times is expected. "ten thirty" is still a time.
float cost_in_a_date(const Proposal& speech, const Digits& year) {
  return year.cost < 0 && !speech.tied(year.end - 1) ? -8 : year.cost;
}

void offer_with_years(Proposal& speech, size_t at, size_t end, float cost, const std::string& text,
                      const char* joint) {
  speech.offer(at, end, Shape::kDate, cost, text);
  for (const Digits& year : years_at(speech, end)) {
    if (year.form != kCardinal) continue;
    speech.offer(at, year.end, Shape::kDate, cost + cost_in_a_date(speech, year) - 0.2f,
                 text + joint + year.digits);
  }
}

// "oh seven twenty three nineteen ninety one". Day and month stay in the order that was said.
void write_in_digits(Proposal& speech, size_t at) {
  // A card's expiry: "oh eight twenty nine".
  if (speech.is(at, kZero) && speech.is(at + 1, kUnit)) {
    for (const Digits& year : two_digits_at(speech, at + 2)) {
      if (year.form == kCardinal)
        speech
            .offer(at, year.end, Shape::kRatio, 1.5f,
                   two_digits_at(speech, at)[0].digits + "/" + year.digits)
            .kind = "date";
    }
  }
  const auto past_slash = [&](size_t end) { return end + speech.is_any(end, {"slash", "dash"}); };
  for (const Digits& first : fields_at(speech, at, 31)) {
    for (const Digits& second :
         fields_at(speech, past_slash(first.end), value_of(first) > 12 ? 12 : 31)) {
      std::vector<Digits> years = years_at(speech, past_slash(second.end));
      for (Digits& year : two_digits_at(speech, past_slash(second.end))) {
        year.cost = 1.5f;
        years.push_back(year);
      }
      for (const Digits& year : years) {
        if (year.form != kCardinal || (year.digits.size() == 4 && year.digits < "1900")) continue;
        speech.offer(at, year.end, Shape::kDate, 0.5f + year.cost + 3 * speech.tied(first.end - 1),
                     first.digits + "/" + second.digits + "/" + year.digits);
      }
    }
  }
}

}  // namespace

void write_times(Proposal& speech, size_t at) {
  std::vector<Digits> hours = fields_at(speech, at, 59);
  if (speech.is(at, kZero)) hours.push_back({at + 1, "0", 1});
  if (speech.is(at, kZero) && speech.is(at + 1, kZero)) hours.push_back({at + 2, "00"});
  for (const Digits& hour : hours) {
    const int value = value_of(hour);
    // Past a day's hours they are the minutes of a race.
    const float cost = hour.cost + (value > 24 ? 2 : value > 12 ? 0.5f : 0);
    if (value >= 1 && value <= 12) {
      offer_clock(speech, at, hour.end, value, cost, hour.digits);
      const bool apart = speech.key(hour.end) == "o" && speech.key(hour.end + 1) == "clock";
      if (apart || speech.is_any(hour.end, {"o'clock", "oclock"})) {
        speech.offer(at, hour.end + 1 + apart, Shape::kTime, cost, hour.digits + " o'clock");
      }
    }
    if (value <= 24 && speech.is(hour.end, kHundred) && !speech.tied(hour.end)) {
      offer_clock(speech, at, hour.end + 1, value, 1, padded(hour) + ":00");
    }
    write_duration(speech, at, hour);
    for (const Digits& minutes : sixtieths_at(speech, hour.end)) {
      const std::string text = hour.digits + ":" + minutes.digits;
      offer_clock(speech, at, minutes.end, value, cost, text);
      for (const Digits& seconds : sixtieths_at(speech, minutes.end)) {
        speech.offer(at, seconds.end, Shape::kTime, cost + 1.5f, text + ":" + seconds.digits);
      }
      if (speech.key(minutes.end) != "point") continue;
      for (const Digits& part : strings_at(speech, minutes.end + 1)) {
        if (part.digits.size() <= 3)
          speech.offer(at, part.end, Shape::kTime, cost + 1, text + "." + part.digits);
      }
    }
  }
}

void write_dates(Proposal& speech, size_t at) {
  if (speech.has(at, kMonth)) {
    for (const Digits& day : days_at(speech, at + 1)) {
      const std::string text = unicode::capitalized(speech.key(at)) + " " + day.digits;
      offer_with_years(speech, at, day.end, day.form == kOrdinal ? 0 : 0.3f, text, ", ");
    }
    return;
  }
  if (speech.key(at) == "the") {
    for (const Digits& day : days_at(speech, at + 1)) {
      if (day.form != kOrdinal || speech.key(day.end) != "of" || !speech.has(day.end + 1, kMonth))
        continue;
      offer_with_years(speech, at, day.end + 2, -2,
                       day.digits + " " + unicode::capitalized(speech.key(day.end + 1)), " ");
    }
    return;
  }
  const bool in_a_date = speech.has(at - 1, kMonth) ||
                         (speech.number(at - 1).form == kOrdinal && speech.cued(at, kMonth, 3));
  for (const Digits& year : years_at(speech, at)) {
    speech.offer(at, year.end, Shape::kDate, in_a_date ? cost_in_a_date(speech, year) : year.cost,
                 with_plural_ending(speech, year));
  }
  const NumberWord word = speech.number(at);
  if (word.rank == kTens && word.form == kPlural) {
    speech.offer(at, at + 1, Shape::kDate, 0, std::to_string(word.small) + "s");
  }
  write_in_digits(speech, at);
}

}  // namespace verbeam::formatting::en

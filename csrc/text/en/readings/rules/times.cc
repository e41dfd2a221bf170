#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

struct Meridiem {
  int end;
  bool afternoon;
};

// "am", "P.M." or "p m".
std::optional<Meridiem> meridiem_at(const Scanner& text, int at) {
  const bool afternoon = text[at].is("pm") || text[at].is("p");
  if (text[at].is("am") || text[at].is("pm")) return Meridiem{at + 1, afternoon};
  if (!text[at].is("a") && !text[at].is("p")) return {};
  if (text[at + 1].is("m")) return Meridiem{at + 2, afternoon};
  if (!text.attached(at + 1, ".") || !text[at + 2].is("m")) return {};
  const bool zone = text.attached(at + 3, ".") && text.has(at + 4, kZone);
  return Meridiem{zone ? at + 4 : text.past_stop(at + 3), afternoon};
}

Reading half_of_day(bool afternoon) {
  if (!afternoon) return say("AM") | "a m" | rare("in the morning");
  return say("PM") | "p m" | rare(say("in the afternoon") | "in the evening" | "at night");
}

Reading on_the_dial(int hour) { return cardinal((hour + 11) % 12 + 1); }

// "six fifty five", "five to seven".
Reading clock_time(int hour, Reading hour_name, std::string_view minutes) {
  const int minute = static_cast<int>(value_of(minutes));
  const auto count = [](int number) {
    const Reading plain = cardinal(number) + (silence() | (number == 1 ? "minute" : "minutes"));
    return number == 15 ? (maybe("a") + "quarter") | rare(plain) : number == 30 ? "half" : plain;
  };
  Reading relative;
  if (minute <= 30) {
    relative = count(minute) + (say("past") | "after") + on_the_dial(hour);
  } else if (hour % 12 != 11) {
    // Past eleven, "to twelve" would need the other half of the day.
    relative =
        count(60 - minute) + (say("to") | rare(say("till") | "before")) + on_the_dial(hour + 1);
  }
  return (hour_name + two_digits(minutes)) | (minute % 15 ? rare(relative) : relative);
}

Reading counted(std::string_view digits, const char* singular, const char* plural) {
  return cardinal(digits) + (value_of(digits) == 1 ? singular : plural);
}

bool sixtieths(const Token& token) { return token.size() == 2 && token.text[0] < '6'; }

// "2:08:31" and "1:59.30".
bool read_duration(Scanner& text, int at) {
  const bool hours = text.joins_digits(at + 3, ":") && sixtieths(text[at + 4]);
  const int second = hours ? at + 4 : at + 2;
  const bool split = text.joins_digits(second + 1, ".");
  if (!hours && !split) return false;
  int end = second + (split ? 3 : 1);
  const Reading seconds = split ? decimal(text[second].text, text[second + 2].text) + "seconds"
                                : counted(text[second].text, "second", "seconds");
  Reading words = hours ? counted(text[at].text, "hour", "hours") : silence();
  words += counted(text[second - 2].text, "minute", "minutes") + (say("and") | silence()) + seconds;
  Reading brief = cardinal(text[at].text);
  double total = value_of(text[at].text);
  for (int i = at + 2; i <= second; i += 2) {
    brief += two_digits(text[i].text);
    total = 60 * total + value_of(text[i].text);
  }
  if (split) brief += "point" + digit_by_digit(text[second + 2].text);
  words |= valued({Value::kClockTime, total}, brief);
  if (const std::optional<Meridiem> meridiem = meridiem_at(text, end)) {
    words += half_of_day(meridiem->afternoon);
    end = meridiem->end;
  }
  text.offer(end, Kind::kTime, words);
  return true;
}

}  // namespace

void read_time(Scanner& text, int at) {
  if (text[at].size() > 2 || text.joins_digits(at - 1, ":.")) return;
  const bool has_minutes = text.joins_digits(at + 1, ":.") && sixtieths(text[at + 2]);
  const bool colon = has_minutes && text[at + 1].is(":");
  if (colon && read_duration(text, at)) return;
  int end = has_minutes ? at + 3 : at + 1;
  const int hour = static_cast<int>(value_of(text[at].text));
  const std::optional<Meridiem> meridiem = meridiem_at(text, end);
  const bool dotted = has_minutes && (text.has(end, kZone) || (text[at].size() == 2 && hour < 10));
  if (hour > 24 || (!meridiem && !colon && !dotted) || text.joins_digits(end, ":.")) return;

  const std::string_view minutes = has_minutes ? text[at + 2].text : "00";
  Reading hour_name = cardinal(hour), words;
  if (text[at].size() == 2 && hour < 10) hour_name |= rare(two_digits(text[at].text));
  // Whole hours equal plain numbers.
  const auto value_at = [&](int hours) {
    if (minutes == "00") return Value{Value::kNumber, 1.0 * hours};
    return Value{Value::kClockTime, 60 * hours + value_of(minutes)};
  };
  const auto time_of = [&](Reading name) {
    if (minutes != "00") return clock_time(hour, name, minutes);
    return meridiem ? name + maybe("o'clock") : name + (say("o'clock") | silence());
  };
  if (meridiem) {
    words = time_of(hour > 12 ? on_the_dial(hour) | hour_name : hour_name) +
            half_of_day(meridiem->afternoon);
    if (hour == 12 && minutes == "00") {
      words |= rare(maybe("twelve") + (meridiem->afternoon ? "noon" : "midnight"));
    }
    end = meridiem->end;
  } else {
    words = time_of(hour_name);
    if (minutes == "00") {
      const Reading military = hour_name + "hundred";
      words = hour > 12 || hour == 0 ? military | words
                                     : words | when(text[at].size() == 2, rare(military));
      if (hour % 12 == 0) words |= hour == 12 ? "noon" : "midnight";
    }
  }
  words = valued(value_at(hour), words);
  if (!meridiem && hour > 12 && hour < 24) {
    words |= rare(valued(value_at(hour - 12), time_of(on_the_dial(hour)) + half_of_day(true)));
  }
  text.offer(end, Kind::kTime, words);
}

}  // namespace verbeam::text

// Users hide card and telephone numbers by their kind, so all of one must have it: also where it is
// dictated in groups, left in words, or in digits already.

#include <algorithm>

#include "base/ascii.h"
#include "base/fields.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

constexpr size_t kCueWithin = 6;

// How many digits the word gives a dictated number: "forty", "four-one-five", "555-0132".
size_t digits_in(const Speech& speech, size_t at) {
  std::string_view key = speech.key(at);
  if (has_digit(key)) {
    return key.find_first_not_of("0123456789-()+") == key.npos
               ? std::ranges::count_if(key, is_digit)
               : 0;
  }
  if (speech.sense(at).repeats)
    return speech.is_digit_word(at + 1) ? speech.sense(at).repeats - 1 : 0;
  size_t count = 0;
  while (!key.empty()) {
    const NumberWord word = sense_of(pop_field(key, '-')).number;
    if (!word.is_number() || word.form != kCardinal || word.exponent > 3) return 0;
    const bool two = word.rank == kTeen || (word.rank == kTens && !speech.is(at + 1, kUnit));
    count += word.exponent ? word.exponent : 1 + two;
  }
  return count;
}

bool stands_between_groups(const Speech& speech, size_t at) {
  return speech.has(at, kFiller) ||
         speech.is_any(at, {"dash", "then", "okay", "yeah", "yes", "mhm"});
}

const char* kind_of_run(const Speech& speech, size_t first, size_t last, size_t digits) {
  if (speech.measures_many(last) || speech.measures_one(last)) return nullptr;
  if (digits == 16 && (last == first + 1 || last == first + 4)) return "card";
  const std::string_view end = speech.key(last - 1);
  const bool as_dialled =
      end.size() >= 8 && end.end()[-5] == '-' && !is_ascii_letter(end[0]) && digits != 8;
  return private_kind(speech, first, digits,
                      as_dialled ? Appearance::kTelephone : Appearance::kAnyNumber);
}

}  // namespace

const char* private_kind(const Speech& speech, size_t at, size_t digits, Appearance appearance) {
  const bool is_long = digits >= kShortestTelephone,
             is_string = appearance == Appearance::kDigitString;
  // A short number may be a count, so it must be said in digits and stand nearer to its cue.
  const auto announced = [&](uint32_t cue, size_t fewest, size_t within) {
    return is_long ? speech.cued(at, cue, kCueWithin)
                   : is_string && digits >= fewest && speech.cued(at, cue, within);
  };
  if ((is_string && (digits == 15 || digits == 16)) || announced(kCard, 4, 5)) return "card";
  if (digits <= kLongestTelephone &&
      ((is_long && appearance == Appearance::kTelephone) || announced(kTelephone, 3, 3)))
    return "telephone";
  if (is_long && speech.cued(at, kAccount, kCueWithin)) return "digits";
  return digits >= 3 && speech.cued(at, kSecret, kCueWithin / 2) ? "digits" : nullptr;
}

std::vector<const char*> private_numbers(const Speech& speech) {
  std::vector<const char*> kinds(speech.size());
  for (size_t first = 0; first < speech.size(); ++first) {
    size_t digits = 0, last = first;
    for (size_t at = first; at < last + 3; ++at) {
      if (const size_t own = digits_in(speech, at)) {
        digits += own, last = at + 1;
      } else if (!digits || !stands_between_groups(speech, at)) {
        break;
      }
    }
    if (!digits) continue;
    const char* kind = kind_of_run(speech, first, last, digits);
    for (; first < last; ++first) kinds[first] = digits_in(speech, first) ? kind : nullptr;
  }
  return kinds;
}

}  // namespace verbeam::formatting::en

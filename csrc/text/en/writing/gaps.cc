// Where a listener hears one number end and the next begin.

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "text/en/writing/speech.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

constexpr Gap kOneNumber{4, true, true};
constexpr Gap kOneAmount{2, false, true};
constexpr float kNeighbourCost = 1;
// A silence this long parts two numbers that would else be heard as one.
constexpr float kPartingPause = 0.6f;

size_t whole_number_end(const Speech& speech, size_t at) {
  std::array<NumberWord, kLongestSpan> words;
  size_t count = 0;
  while (count < words.size() && speech.number(at + count).rank != kNone) {
    words[count] = speech.number(at + count);
    // "a twenty | second delay" is as usual as "the twenty second".
    const bool seconds = count > 0 && speech.key(at + count) == "second";
    // "two thousand | and nineteen ninety"
    const size_t high = at + count + 1;
    const bool and_a_year = speech.is(high - 1, kAnd) && speech.is(high - 2, kScale) &&
                            speech.is(high, kTeen) && speech.is(high + 1, kTens);
    if (seconds || and_a_year || (count > 0 && speech.heard(at + count - 1).pause >= kPartingPause))
      break;
    ++count;
  }
  return at + text::first_number_length(std::span(words).first(count));
}

// "two point six | two point seven", "two point six | five hundred"
size_t decimals_end(const Speech& speech, size_t first) {
  const auto opens_another = [&](size_t at) {
    return speech.heard(at - 1).pause >= kPartingPause ||
           (speech.is_point(at + 1) && speech.is_digit_word(at + 2));
  };
  size_t end = first;
  while (speech.is_digit_word(end) && !speech.is(end + 1, kHundred) &&
         (end == first || !opens_another(end)))
    ++end;
  return end;
}

size_t number_end(const Speech& speech, size_t at) {
  if (speech.key(at - 1) == "point" && decimals_end(speech, at) > at + 1)
    return decimals_end(speech, at);
  size_t end = whole_number_end(speech, at);
  if (end == at || speech.number(end - 1).form != kCardinal) return end;
  if (speech.is_point(end) && speech.number(end + 1).is_number() &&
      speech.number(end + 1).form == kCardinal && speech.number(end + 1).rank < kHundred) {
    const size_t digits = ++end;
    end = decimals_end(speech, digits);
    if (end == digits) end += 1 + (speech.is(end, kTens) && speech.is(end + 1, kUnit));
    return end + speech.is(end, kScale);
  }
  const bool and_a_part = speech.key(end) == "and" && speech.key(end + 1) == "a" &&
                          speech.is_any(end + 2, {"half", "quarter"});
  return and_a_part ? end + 3 + speech.is(end + 3, kScale) : end;
}

// Whether the number has a rest that no candidate takes with it, so that neither part is the value:
// "2 million | five hundred", "two thousand | five hundred million", "two hundred | ten-year-old".
bool goes_on_oddly(const Speech& speech, size_t at, size_t end) {
  const NumberWord last = speech.number(end - 1);
  if (last.form != kCardinal || last.rank < kTens) return false;
  const std::string_view next = speech.key(end);
  if (const size_t hyphen = next.find('-'); hyphen != next.npos) {
    const NumberWord::Rank rank = text::number_word(next.substr(0, hyphen)).rank;
    return rank >= kUnit && rank < std::min(last.rank, kHundred);
  }
  if (last.rank != kScale || speech.number(end).rank < kUnit) return false;
  return has_digit(speech.key(at)) ||
         speech.number(whole_number_end(speech, end) - 1).exponent > last.exponent;
}

// The end of the number that starts here, in words or in digits, or `at`.
size_t end_of_any_number(const Speech& speech, size_t at) {
  const std::string_view key = speech.key(at);
  if (!key.empty() && is_digit(key.back())) return at + 1 + speech.is(at + 1, kScale);
  return speech.number(at).rank == kNone ? at : number_end(speech, at);
}

// Of parting the number [at, end) from the one that ends just before it.
float cost_between_numbers(const Speech& speech, size_t at, size_t end) {
  const bool after_digits = speech.is_digit_word(at - 1) && speech.is_digit_word(at - 2);
  const bool between_digits =
      speech.is_digit_word(at - 1) && speech.is_digit_word(at) && end == at + 1;
  if ((after_digits && speech.is_digit_word(at - 3)) ||
      (between_digits && (after_digits || speech.is_digit_word(end)))) {
    return 4;
  }
  // A count often stands before a measure: "two | ten milligram tablets".
  if (speech.measures_one(end)) return 0.1f;
  // "one | twenty five micrograms" would be a fifth of the dose.
  const bool pairs = speech.is(at - 1, kUnit) && speech.number(at).rank >= kTeen &&
                     speech.number(end - 1).rank < kHundred;
  if (pairs && !speech.is_numbered(at - 1)) return speech.measures_many(end) ? 10 : 2;
  return kNeighbourCost;
}

// Ties the number [at, end) to what it goes on from: "double", "point", or "five dollars and".
void tie_to_words_before(const Speech& speech, size_t at, size_t end, std::span<Gap> gaps) {
  const bool repeated = speech.sense(at - 1).repeats && speech.is_digit_word(at);
  const bool decimals = speech.key(at - 1) == "point" && end > at + 1 && speech.is_digit_word(at) &&
                        speech.is_digit_word(at + 1);
  if (repeated || decimals) gaps[at - 1] = kOneNumber;
  const size_t coin = at - 1 - (speech.key(at - 1) == "and");
  if (speech.has(end, kMinorCoin) && !speech.has(end, kLetter) &&
      std::ranges::any_of(speech.sense(coin).units, &UnitName::currency)) {
    std::fill(gaps.begin() + coin, gaps.begin() + at, kOneAmount);
  }
}

// Ties it to the rest of its value, and keeps a mark from between it and its unit.
void tie_to_words_after(const Speech& speech, size_t at, size_t end, std::span<Gap> gaps) {
  if (goes_on_oddly(speech, at, end)) gaps[end - 1] = kOneNumber;
  if (speech.has(end, kLooseScale) && speech.number(end + 1).is_number())
    gaps[end - 1] = gaps[end] = kOneNumber;
  if (speech.past_meridiem(end) > end || speech.key(end) == "o'clock" ||
      speech.has(end, kMinorCoin | kSpan | kSpans) || !speech.sense(end).units.empty()) {
    gaps[end - 1].unbroken = !speech.has(end, kLetter) || speech.past_meridiem(end) > end;
  }
}

}  // namespace

void weigh_gaps(const Speech& speech, std::span<Gap> gaps) {
  size_t last_end = SIZE_MAX;
  for (size_t at = 0; at < speech.size();) {
    const size_t end = end_of_any_number(speech, at);
    if (end == at) {
      ++at;
      continue;
    }
    std::fill(gaps.begin() + at, gaps.begin() + end - 1, kOneNumber);
    if (speech.is(at, kArticle) && speech.measures_one(end)) gaps[at] = {0, false, true};
    if (last_end == at && !gaps[at - 1].tied && speech.heard(at - 1).pause < kPartingPause)
      gaps[at - 1].cost = cost_between_numbers(speech, at, end);
    tie_to_words_before(speech, at, end, gaps);
    tie_to_words_after(speech, at, end, gaps);
    // An "oh" on its own is as likely an exclamation.
    const bool exclaims = end == at + 1 && speech.is_any(at, {"oh", "o"}) && last_end != at;
    last_end = speech.number(end - 1).form == kCardinal && !exclaims ? end : SIZE_MAX;
    at = end;
  }
  for (size_t at = 0; at + 1 < speech.size(); ++at) {
    if (speech.heard(at).after == HeardWord::kHyphen) gaps[at] = kOneNumber;
  }
}

}  // namespace verbeam::formatting::en

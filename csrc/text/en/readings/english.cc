#include "text/en/readings/english.h"

#include <algorithm>
#include <array>

#include "text/en/number_parser.h"
#include "text/en/readings/scanner.h"

namespace verbeam::text {
namespace {

using Rank = NumberWord::Rank;

// Those of the SpeechColab leaderboard.
constexpr std::string_view kInterjections[] = {"ach", "ah", "eee", "eh",   "er",  "ew", "ha",
                                               "hee", "hm", "hmm", "hmmm", "huh", "mm", "mmm",
                                               "oof", "uh", "uhh", "um",   "oh",  "hum"};

// Words that are looked at on each side of a place. Two groups of a number have no more.
constexpr size_t kNearWords = 14;

bool is_number(const Token& token) {
  return token.digits() || token.is("point") || token.is("double") || token.is("triple") ||
         (number_word(token.folded).is_number() &&
          number_word(token.folded).form == NumberWord::kCardinal);
}

bool is_digit_word(const Token& token) {
  return (token.digits() && token.size() == 1) || token.is("zero") ||
         number_word(token.folded).is(Rank::kUnit);
}

// Whether a run of "oh" is inside a number, or at either end of a string of digits.
bool oh_is_zero(const Tokens& tokens, int at) {
  int before = at, after = at;
  while (at - before < int{kNearWords} && tokens[before].is("oh")) --before;
  while (after - at < int{kNearWords} && tokens[after].is("oh")) ++after;
  if (tokens[before].is("oh") || tokens[after].is("oh")) return false;
  return (is_number(tokens[before]) && is_number(tokens[after])) ||
         (tokens[before].is("point") && is_number(tokens[before - 1])) ||
         (is_digit_word(tokens[before]) && is_digit_word(tokens[before - 1])) ||
         (is_digit_word(tokens[after]) && is_digit_word(tokens[after + 1]));
}

}  // namespace

std::unique_ptr<SpanFinder> EnglishNormalizer::finder(const Tokens& tokens,
                                                      SpanFinder::Mode mode) const {
  return std::make_unique<Scanner>(tables_, tokens, mode);
}

bool EnglishNormalizer::splits_a_number(std::string_view spoken, size_t at, bool numeral) const {
  // The number words around the place, which lies before words[kNearWords].
  std::array<NumberWord, 2 * kNearWords + 1> words;
  size_t first = kNearWords, last = kNearWords;
  std::string_view before;
  for (size_t end = at; end > 1 && first > 0; --first) {
    const size_t begin = spoken.rfind(' ', end - 2) + 1;
    before = spoken.substr(begin, end - 1 - begin);
    words[first - 1] = number_word(before);
    if (words[first - 1].rank == Rank::kNone) break;
    end = begin;
  }
  if (first == kNearWords) return false;
  for (; at < spoken.size() && last < 2 * kNearWords; ++last) {
    const size_t end = spoken.find(' ', at);
    words[last] = number_word(spoken.substr(at, end - at));
    if (words[last].rank == Rank::kNone) break;
    at = end + 1;
  }
  const NumberWord left = words[kNearWords - 1 - (words[kNearWords - 1].rank == Rank::kAnd)];
  const NumberWord right = words[kNearWords + (words[kNearWords].rank == Rank::kAnd)];
  // "5 hundred thousand" keeps its value, and "a 30 second delay" holds no ordinal.
  if (right.rank >= Rank::kHundred || (right.form != NumberWord::kCardinal && !numeral))
    return false;
  // The only "and" after "between" parts its two ends.
  const bool at_and =
      words[kNearWords - 1].rank == Rank::kAnd || words[kNearWords].rank == Rank::kAnd;
  if (at_and && before == "between" &&
      std::ranges::count(words, Rank::kAnd, &NumberWord::rank) == 1)
    return false;
  while (first < kNearWords) {
    first +=
        std::max<size_t>(first_number_length(std::span(words).subspan(first, last - first)), 1);
  }
  // "eight hundred | five five five" is not 805 and then more digits.
  return first > kNearWords && !(left.rank >= Rank::kHundred && words[first].is_number());
}

std::span<const std::string_view> EnglishNormalizer::interjections() const {
  return kInterjections;
}

bool EnglishNormalizer::says_an_amount(const Tokens& tokens, int at) const {
  if (tokens[at].is("oh")) return oh_is_zero(tokens, at);
  const Entries* entries = tables_.find(tokens[at].folded);
  const auto is_unit = [&](const Entry& row) {
    return row.role & (kUnit | kAttachedUnit) && row.written == tokens[at].text;
  };
  return entries && is_number(tokens[at - 1]) && std::ranges::any_of(entries->rows, is_unit);
}

const EnglishNormalizer& english() {
  // CMake writes each file of tables/ here as a string.
  static const auto* normalizer = new EnglishNormalizer(std::vector<std::string>{
#include "english_tables.inc"
  });
  return *normalizer;
}

}  // namespace verbeam::text

#include "text/en/number_parser.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "lm/vocabulary.h"

namespace verbeam::text {
namespace {

using enum NumberWord::Rank;
using enum NumberWord::Form;

class NumberWords {
 public:
  NumberWords() {
    for_each_number_word([this](std::string_view name, NumberWord word) {
      if (names_.add(name) == words_.size()) words_.push_back(word);
    });
  }

  NumberWord find(std::string_view word) const {
    const WordId id = names_.find(word);
    return id == kNoWord ? NumberWord{} : words_[id];
  }

 private:
  Vocabulary names_;
  std::vector<NumberWord> words_{1};
};

}  // namespace

std::string ordinal_of(std::string_view word) {
  constexpr std::pair<std::string_view, const char*> kIrregular[] = {
      {"one", "first"},    {"two", "second"}, {"three", "third"},   {"five", "fifth"},
      {"eight", "eighth"}, {"nine", "ninth"}, {"twelve", "twelfth"}};
  for (const auto& [number, name] : kIrregular) {
    if (word == number) return name;
  }
  std::string name(word);
  return word.ends_with('y') ? name.replace(name.size() - 1, 1, "ieth") : name + "th";
}

std::string plural_of(std::string_view word) {
  std::string plural(word);
  if (word.ends_with("ty")) return plural.replace(plural.size() - 1, 1, "ies");
  return plural + (word.ends_with('x') ? "es" : "s");
}

std::string digits_of(Amount amount) {
  if (amount <= UINT64_MAX) return std::to_string(static_cast<uint64_t>(amount));
  return digits_of(amount / 10) + static_cast<char>('0' + amount % 10);
}

Amount NumberWord::value() const {
  Amount amount = exponent ? 1 : small;
  for (int i = 0; i < exponent; ++i) amount *= 10;
  return amount;
}

void for_each_number_word(const std::function<void(std::string_view, NumberWord)>& visit) {
  const auto visit_forms = [&](std::string_view name, NumberWord word) {
    visit(name, word);
    word.form = kOrdinal;
    visit(ordinal_of(name), word);
    word.form = kPlural;
    visit(plural_of(name), word);
    visit(std::string(name) + "'s", word);
    word.form = kParts;
    // "Seconds" are a unit of time far more often.
    if (name != "two") visit(ordinal_of(name) + "s", word);
  };
  for (uint8_t i = 0; i < 20; ++i) {
    visit_forms(kSmallNames[i], {i == 0 ? kZero : i < 10 ? kUnit : kTeen, kCardinal, i});
  }
  for (uint8_t i = 2; i < 10; ++i) visit_forms(kTensNames[i], {kTens, kCardinal, uint8_t(10 * i)});
  visit_forms("hundred", {kHundred, kCardinal, 0, 2});
  for (uint8_t i = 1; i < std::size(kScaleNames); ++i) {
    visit_forms(kScaleNames[i], {kScale, kCardinal, 0, uint8_t(3 * i)});
  }
  for (const char* zero : {"oh", "o", "nought", "naught"}) visit(zero, {kZero});
  visit("niner", {kUnit, kCardinal, 9});
  visit("a", {kArticle});
  visit("and", {kAnd});
}

NumberWord number_word(std::string_view word) {
  static const NumberWords words;
  return words.find(word);
}

bool NumberParser::take(NumberWord word) {
  if (last_.form != kCardinal || last_.rank == kZero) return false;
  const bool first = last_.rank == kNone;
  switch (word.rank) {
    case kNone:
      return false;
    case kArticle:
    case kZero:
      if (!first) return false;
      break;
    case kAnd:
      if (last_.rank < kHundred) return false;
      break;
    case kUnit:
    case kTeen:
    case kTens:
      if (!take_below_hundred(word)) return false;
      break;
    case kHundred:
      if (last_.rank > kArticle && (group_ == 0 || group_ >= (closed_ ? 10u : 100u))) return false;
      group_ = 100 * std::max(group_, 1u);
      break;
    case kScale:
      if (!take_scale(word)) return false;
  }
  last_ = word;
  return true;
}

bool NumberParser::take_below_hundred(NumberWord word) {
  const bool opens = last_.rank == kNone || last_.rank == kAnd || last_.rank >= kHundred;
  if (!opens && !(last_.rank == kTens && word.rank == kUnit)) return false;
  group_ += word.small;
  return true;
}

bool NumberParser::take_scale(NumberWord word) {
  if (word.exponent >= scale_ || (last_.rank > kArticle && (group_ == 0 || !complete()))) {
    return false;
  }
  closed_ += std::max(group_, 1u) * word.value();
  group_ = 0;
  scale_ = word.exponent;
  return true;
}

size_t first_number_length(std::span<const NumberWord> words) {
  NumberParser parser;
  size_t longest = 0, leaving_a_count = 0, after_scale = 0, end = 0;
  const auto is_scale = [&](size_t at) {
    return at < words.size() && words[at].rank >= kHundred && words[at].form <= kOrdinal;
  };
  for (; end < words.size() && parser.take(words[end]); ++end) {
    if (!parser.complete()) continue;
    longest = end + 1;
    if (!is_scale(longest) || parser.last().form != kCardinal) leaving_a_count = longest;
    if (parser.last().rank == kScale) after_scale = longest;
  }
  if (leaving_a_count == longest || !leaving_a_count) return longest;
  // A scale that the number cannot take is the next one's, with its whole count:
  // "ninety million | and seventy five million", "a thousand | and twenty five hundred".
  const bool takes_group = after_scale && after_scale < longest &&
                           (words[longest].rank == kScale || words[after_scale].rank == kAnd);
  return takes_group ? after_scale : leaving_a_count;
}

}  // namespace verbeam::text

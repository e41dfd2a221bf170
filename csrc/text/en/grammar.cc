#include "text/en/grammar.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting {
namespace {

using namespace en;
using enum Sense::Flag;

// Where the run of number words and letters that starts here ends.
size_t run_end(const Speech& speech, size_t at) {
  while (speech.number(at).is_number() || speech.has(at, kLetter) || speech.sense(at).repeats) ++at;
  return at;
}

void propose_at(Proposal& speech, size_t at) {
  const std::string_view key = speech.key(at);
  const Sense& sense = speech.sense(at);
  const bool number = sense.number.is_number();
  if (!number && !sense.has(kLetter | kMonth | kOpensForm)) {
    if (!key.empty() && is_digit(key[0])) write_amounts(speech, at);
    return;
  }
  if (key == "dot") return write_addresses(speech, at);
  // Most of these words open nothing, and the next word shows it.
  const bool before_number = speech.number(at + 1).is_number();
  if (!number && !before_number && !speech.has(at + 1, kLetter | kOpensForm) &&
      !(sense.has(kLetter) && (speech.is_any(at + 1, {"and", "dash", "hyphen", "dollar", "pound",
                                                      "euro", "half", "quarter"}) ||
                               speech.key(at + 1).size() == 3))) {
    return;
  }
  write_amounts(speech, at);
  write_ordinals(speech, at);
  write_fractions(speech, at);
  write_scores(speech, at);
  write_times(speech, at);
  write_dates(speech, at);
  write_digit_strings(speech, at);
  write_codes(speech, at);
  write_letters(speech, at);
  write_versions(speech, at);
}

class EnglishGrammar : public Grammar {
 public:
  std::vector<Gap> gaps(std::span<const HeardWord> words) const override {
    std::vector<Gap> gaps(words.size());
    for_each_stretch(words, [&](size_t first, size_t last) {
      weigh_gaps(Speech(words, first, last), std::span(gaps).subspan(first, last - first));
    });
    return gaps;
  }

  std::vector<Candidate> candidates(std::span<const HeardWord> words,
                                    std::span<const Gap> gaps) const override {
    std::vector<Candidate> found;
    InterruptPacer pacer;
    for_each_stretch(words, [&](size_t first, size_t last) {
      Proposal speech(words, first, last, gaps, found);
      for (size_t at = 0; at < speech.size();) {
        const size_t end = std::max(run_end(speech, at), at + 1);
        if (end - at > kLongestSpan) at = end;
        for (; at < end; ++at) {
          pacer.count();
          propose_at(speech, at);
        }
      }
    });
    // An address is found from its dot.
    if (!std::ranges::is_sorted(found, {}, &Candidate::first)) {
      std::ranges::stable_sort(found, {}, &Candidate::first);
    }
    return found;
  }

  std::vector<const char*> private_numbers(std::span<const HeardWord> words) const override {
    return en::private_numbers(Speech(words, 0, words.size()));
  }

  std::string digits_for(std::span<const HeardWord> words) const override {
    const auto number = [&](size_t at) {
      return at < words.size() ? sense_of(words[at].key).number : NumberWord{};
    };
    const NumberWord word = number(sense_of(words[0].key).repeats > 0);
    if (word.rank == kArticle && number(1).rank >= kHundred) return "1";
    if (!word.is_number() || word.rank >= kHundred) return "";
    const bool before_unit = word.is(kTens) && number(1).rank == kUnit;
    return std::to_string(before_unit ? word.small / 10 : word.small);
  }

  bool is_number_word(std::string_view key) const override {
    return sense_of(key).number.is_number();
  }
  bool is_one_number(std::string_view left, std::string_view right) const override {
    // "nineteen oh-four"
    if (sense_of(left).number.is(kZero)) return sense_of(right).number.is(kUnit);
    text::NumberParser parser;
    return parser.take(sense_of(left).number) && parser.take(sense_of(right).number) &&
           parser.complete();
  }
  bool breaks_off(std::span<const HeardWord> words) const override {
    const Speech speech(words, 0, words.size());
    return speech.is_point(words.size() - 1) && speech.number(words.size() - 2).is_number();
  }
  bool is_abbreviation(std::string_view key) const override {
    return sense_of(key).has(kAbbreviation);
  }
  bool is_function_word(std::string_view key) const override {
    return sense_of(key).has(kFunctionWord | kPronoun | kFiller);
  }
  bool joins_numbers(std::string_view before_both,
                     std::span<const HeardWord> words) const override {
    constexpr std::string_view kJoints[] = {"to",   "or",    "through", "by",   "foot",
                                            "feet", "times", "plus",    "minus"};
    if (words.size() == 2) return words[0].key == "out" && words[1].key == "of";
    if (words.size() != 1) return false;
    return std::ranges::count(kJoints, words[0].key) ||
           (before_both == "between" && words[0].key == "and");
  }
};

}  // namespace

const Grammar& english_grammar() {
  static const EnglishGrammar grammar;
  return grammar;
}

}  // namespace verbeam::formatting

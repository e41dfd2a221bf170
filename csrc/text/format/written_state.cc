#include "text/format/written_state.h"

#include <algorithm>

#include "base/ascii.h"
#include "text/format/formatter.h"

namespace verbeam::formatting {
namespace {

// Punctuated prose has a mark long before this many words.
constexpr size_t kLongestClause = 80;

// Whoever wrote a text's digits left its other number words on purpose, and the tagger sees those
// words a little differently beside digits. So there a candidate must win clearly, and more so
// the nearer the digits are. So a second formatting very seldom changes a text.
constexpr float kReluctanceInWrittenText = 3, kReluctanceNearDigits = 10,
                kReluctanceBesideDigits = 40;
constexpr size_t kNear = 12, kBeside = 2;

bool has_its_marks(std::span<const PassageWord> words) {
  if (!words.back().ends_sentence && !words.back().abbreviation) return false;
  size_t clause = 0;
  for (const PassageWord& word : words) {
    clause = word.has_mark ? 0 : clause + 1;
    if (clause > kLongestClause) return false;
  }
  return true;
}

bool is_small(const PassageWord& word) {
  return !word.has_capital && letters::capital(word.text) != word.text;
}

// "12", "FBI", "example.com"
bool looks_rewritten(const PassageWord& word) {
  return word.text.find_first_of("0123456789.@") != word.text.npos ||
         (word.has_capital && letters::capital(word.key) != word.text);
}

bool has_marks_and_capitals(const Passage& passage, const Formatter& formatter) {
  const std::span<const PassageWord> words = passage.words;
  if (!has_its_marks(words)) return false;
  // Within its own marks the search prunes differently, and might find more.
  const bool marks_suffice =
      formatter.hyper_string && !formatter.casing &&
      std::ranges::any_of(words.first(words.size() - 1), &PassageWord::has_mark);
  return (!is_small(words.front()) || marks_suffice) && !passage.is_all_capitals();
}

// With marks or capitals off, whether the text has the other of the two already.
bool has_its_one_part(const Passage& passage, const Formatter& formatter) {
  const std::span<const PassageWord> words = passage.words;
  if (!formatter.rewriter || formatter.punctuation == formatter.casing) return false;
  if (formatter.punctuation) return has_its_marks(words);
  // A first capital says little. The tagger reads the text as before unless it is rewritten.
  return !is_small(words.front()) && std::ranges::any_of(words, &PassageWord::has_capital) &&
         std::ranges::any_of(words, looks_rewritten) && !passage.is_all_capitals();
}

}  // namespace

WrittenState written_state(const Passage& passage, const Formatter& formatter, bool live) {
  if (live) return WrittenState::kSpoken;
  if (passage.words.empty() || has_marks_and_capitals(passage, formatter) ||
      has_its_one_part(passage, formatter)) {
    return WrittenState::kFinished;
  }
  return formatter.punctuation && formatter.casing ? WrittenState::kSpoken
                                                   : WrittenState::kWrittenIfDigits;
}

std::vector<float> reluctance_by_word(std::span<const PassageWord> words, WrittenState state) {
  const auto is_written = [](const PassageWord& word) {
    return !word.replaced && has_digit(word.key);
  };
  const bool any_written = state != WrittenState::kSpoken && std::ranges::any_of(words, is_written);
  std::vector<float> reluctance(
      words.size(), state == WrittenState::kFinished || any_written ? kReluctanceInWrittenText : 0);
  for (size_t at = 0; any_written && at < words.size(); ++at) {
    if (!is_written(words[at])) continue;
    for (size_t i = at - std::min(at, kNear); i < std::min(words.size(), at + kNear + 1); ++i) {
      const bool beside = i + kBeside >= at && i <= at + 1;
      reluctance[i] =
          std::max(reluctance[i], beside ? kReluctanceBesideDigits : kReluctanceNearDigits);
    }
  }
  return reluctance;
}

}  // namespace verbeam::formatting

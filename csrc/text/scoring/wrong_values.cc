#include "text/scoring/wrong_values.h"

#include <algorithm>
#include <string>
#include <unordered_set>

namespace verbeam::text {
namespace {

// The words on each side that tell where a number ends.
constexpr size_t kContextWords = 16;

// Where two words of one text meet.
struct Seam {
  const Tokens& tokens;
  const Span &left, &right;

  bool in_words() const { return !left.numeric && !right.numeric; }
  // Whether they are of two spans, which are said in one breath.
  bool unbroken() const {
    if (&left == &right) return false;
    for (int token = left.end; token < right.begin; ++token) {
      if (tokens[token].pause()) return false;
    }
    return true;
  }
};

// Whether the equal words around the start of pair `at` would be heard as one number.
bool inside_number(const Normalizer& normalizer, std::span<const WordPair> pairs, size_t at,
                   bool numeral) {
  size_t first = at, place = 0;
  while (first > 0 && at - first < kContextWords && pairs[first - 1].same_text()) --first;
  std::string spoken;
  for (size_t i = first; i < std::min(pairs.size(), at + kContextWords) && pairs[i].same_text();
       ++i) {
    if (i == at) place = spoken.size();
    spoken.append(pairs[i].reference->text) += ' ';
  }
  return normalizer.splits_a_number(spoken, place, numeral);
}

}  // namespace

std::vector<bool> wrong_values(const Normalizer& normalizer, std::span<const WordPair> pairs,
                               const Tokens& reference, const Tokens& hypothesis) {
  std::unordered_set<const Span*> charged;
  const auto charge = [&](const WordPair& pair) {
    if (pair.reference) charged.insert(pair.reference->span);
    if (pair.hypothesis) charged.insert(pair.hypothesis->span);
  };
  const auto counts_as_right = [&](const WordPair& pair) {
    return pair.same_text() && !charged.contains(pair.reference->span) &&
           !charged.contains(pair.hypothesis->span);
  };
  for (const WordPair& pair : pairs) {
    if (!pair.same_text()) charge(pair);
  }

  std::vector<bool> wrong(pairs.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (!counts_as_right(pairs[i])) continue;
    if (pairs[i].values_differ()) {
      wrong[i] = true;
      charge(pairs[i]);
    } else if (i > 0 && counts_as_right(pairs[i - 1])) {
      const Seam said{reference, *pairs[i - 1].reference->span, *pairs[i].reference->span};
      const Seam heard{hypothesis, *pairs[i - 1].hypothesis->span, *pairs[i].hypothesis->span};
      if (said.in_words() == heard.in_words() || !said.unbroken() || !heard.unbroken()) continue;
      const bool numeral = said.right.numeric || heard.right.numeric;
      if (!inside_number(normalizer, pairs, i, numeral)) continue;
      wrong[numeral ? i : i - 1] = true;
      charge(pairs[i - 1]);
      charge(pairs[i]);
    }
  }
  return wrong;
}

}  // namespace verbeam::text

#pragma once

#include <functional>
#include <string_view>

#include "lexicon/lexicon.h"

namespace verbeam {

// What a list says of its words: that each is as likely as an ordinary one, with this unigram.
inline constexpr float kOrdinaryLog10 = -4;

// How likely words are without any boost, by a word LM and by the language's own list of words.
// Either may be missing. What neither knows has a log10 probability of minus infinity.
class Rarity {
 public:
  // A word's place in the language's list, from 1, or 0 if it has none.
  using RankOf = std::function<size_t(std::string_view)>;

  Rarity(const Lexicon& lexicon, RankOf rank_of);

  // Of a key's words in a row: the higher of the two estimates.
  float log10(std::string_view key) const;

  // These two take a word in lower case.
  float log10_in_language(std::string_view word) const;
  bool is_ordinary(std::string_view word) const;

 private:
  float log10_in_lm(std::string_view key) const;

  const Lexicon& lexicon_;
  RankOf rank_of_;
};

}  // namespace verbeam

#pragma once

#include <vector>

#include "lm/vocabulary.h"

namespace verbeam {

// Sentences as word ids, each between <s> and </s>.
class Corpus {
 public:
  static constexpr WordId kBegin = 1, kEnd = 2, kFirstWord = 3;
  static constexpr size_t kMaxTokens = 500'000'000;
  // So that a line of an ARPA file of any order can be read back.
  static constexpr size_t kMaxWordBytes = 4000;

  Corpus();

  // A sentence, unless it has no words. A <s> or </s> in the text is a break between sentences.
  void add(std::string_view line);
  // Renumbers the words so that the commonest come first.
  void sort_words();

  Vocabulary vocabulary;
  std::vector<WordId> tokens;
};

}  // namespace verbeam

#pragma once

#include <string>
#include <vector>

#include "text/format/casing.h"
#include "text/format/span_check.h"
#include "text/language.h"

namespace verbeam::formatting {

// Longer runs of rewritten words stay as they are.
inline constexpr size_t kLongestSpan = 48;

// The tag that a word got in the end, and the tag that stands in its place after swaps.
struct FinalTag {
  const Tag *own = nullptr, *swapped = nullptr;
};

// The labels of the heads that choose written forms. A head that the model lacks has none.
struct Labels {
  std::vector<std::string> tags, spans, classes;
};

// Turns each word's choice of tags into written words.
class Rewriter {
 public:
  // With no language, the best tags are taken as they are.
  Rewriter(Labels labels, const text::Language* language);

  // Replaces the passage's words, and says whether any changed. Words with no decision stay.
  // `casing` spells new words, and `final_tags` gets an entry for each old word; both are optional.
  bool rewrite(Passage& passage, const Casing* casing, std::vector<FinalTag>* final_tags) const;

  const std::vector<std::string>& classes() const { return classes_; }

 private:
  class Search;

  const Tag& best_tag(const Word& word) const;
  bool continues_span(const Word& word, const Word& next) const;

  std::vector<Tag> tags_;
  std::vector<std::string> classes_;
  // By class: whether it is PLAIN, and whether a mark may part two of its numbers.
  std::vector<bool> plain_, listable_;
  ReadingCheck is_reading_;
};

}  // namespace verbeam::formatting

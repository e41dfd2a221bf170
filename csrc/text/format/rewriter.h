#pragma once

#include <optional>

#include "text/format/candidate_writer.h"
#include "text/format/tag_writer.h"
#include "text/language.h"

namespace verbeam::formatting {

// Puts written forms in the place of a passage's spoken words. With `whole_forms`, each rewriting
// is all of one.
void put_written(Passage& passage, std::span<Rewriting> rewritings, bool whole_forms);

// Finds the written forms of a passage's spoken words, and puts them in.
class Rewriter {
 public:
  // With no language, the best tags are taken as they are.
  Rewriter(const Labels& labels, const text::Language* language);

  bool uses_grammar() const { return candidates_.has_value(); }

  // `columns` is empty, or has an entry for each word.
  void rewrite(Passage& passage, const HeardPassage& hearing, const WritingStyle& style,
               std::span<ExplainedWord> columns) const;

 private:
  std::optional<CandidateWriter> candidates_;
  std::optional<TagWriter> tags_;
};

}  // namespace verbeam::formatting

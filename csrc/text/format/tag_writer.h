#pragma once

#include <string>
#include <vector>

#include "text/format/casing.h"
#include "text/format/evidence.h"
#include "text/format/rewriting.h"

namespace verbeam::formatting {

// Writes each word's best tag as it is, with no check of the value.
class TagWriter {
 public:
  explicit TagWriter(const Labels& labels);

  // `casing` may be null, and `columns` empty.
  std::vector<Rewriting> write(std::span<const PassageWord> words, const Casing* casing,
                               std::span<ExplainedWord> columns) const;

 private:
  const Tag& best_tag(const PassageWord& word) const;
  bool continues_span(const PassageWord& word, const PassageWord& next) const;
  Rewriting render_span(std::span<const PassageWord> words, const Casing* casing,
                        std::span<ExplainedWord> columns) const;

  std::vector<Tag> tags_;
  std::vector<std::string> classes_;
  std::vector<std::string> kinds_;  // by class; empty for plain words
};

}  // namespace verbeam::formatting

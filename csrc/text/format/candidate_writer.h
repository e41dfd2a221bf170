#pragma once

#include <vector>

#include "text/format/casing.h"
#include "text/format/evidence.h"
#include "text/format/rewriting.h"
#include "text/format/written_state.h"
#include "text/grammar/conventions.h"

namespace verbeam::formatting {

// A passage as its grammar hears it.
struct HeardPassage {
  HeardPassage() = default;
  // Also marks the words that no mark may follow.
  HeardPassage(std::span<PassageWord> passage, const Grammar& grammar, bool with_candidates);

  std::vector<HeardWord> words;
  std::vector<Gap> gaps;
  std::vector<Candidate> candidates;
};

struct WritingStyle {
  bool capitals = false;
  const Casing* spellings = nullptr;
  WrittenState state = WrittenState::kSpoken;
  const Conventions* locale = nullptr;  // null to write as the grammar does
  bool is_live = false;
};

// Writes the candidates that the tagger chooses.
class CandidateWriter {
 public:
  CandidateWriter(const Labels& labels, const Grammar& grammar)
      : grammar_(&grammar), evidence_(labels, grammar) {}

  // Words that stay because their value is in doubt get a kind, and no mark between them.
  std::vector<Rewriting> write(std::span<PassageWord> words, const HeardPassage& hearing,
                               const WritingStyle& style, std::span<ExplainedWord> columns) const;

 private:
  Rewriting in_tokens(const Candidate& candidate, std::span<const PassageWord> words,
                      const HeardPassage& hearing, const WritingStyle& style) const;
  void fill_columns(const Candidate& candidate, const HeardPassage& hearing,
                    std::span<ExplainedWord> columns) const;

  const Grammar* grammar_;
  Evidence evidence_;
};

}  // namespace verbeam::formatting

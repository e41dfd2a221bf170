#pragma once

#include <string>
#include <utility>
#include <vector>

#include "text/format/phrase_index.h"

namespace verbeam::formatting {

// Spoken phrases, each with its spelling.
using ReplacementList = std::vector<std::pair<std::string, std::string>>;

// The rows of a user's file, in any of the layouts in docs/house-style.md.
ReplacementList read_replacements(const std::string& path);

// Writes phrases as the user spells them.
class Replacements {
 public:
  explicit Replacements(const ReplacementList& list);

  // For each word, whether it is part of a listed phrase. `grammar` may be null.
  std::vector<bool> covered(std::span<const PassageWord> words, const Grammar* grammar) const;
  // To the first `count` words. In an open-ended text, the start of a phrase at their end waits.
  void apply(Passage& passage, size_t count, const Grammar* grammar, bool open_ended) const;

 private:
  struct Found {
    std::vector<std::pair<size_t, PhraseIndex::Match>> matches;  // with their first words
    size_t first_waiting;
  };

  Found find(std::span<const PassageWord> words, const Grammar* grammar) const;

  PhraseIndex index_;
  std::vector<std::string> spellings_;
};

}  // namespace verbeam::formatting

#pragma once

#include <string_view>
#include <vector>

#include "text/format/context_model.h"
#include "text/format/formatter.h"

namespace verbeam::formatting {

// A change to a text before it is formatted. Words are dropped, or turn into marks, and the origins
// follow. Its constructor reads the text and asks its questions, and `write` acts on the answers.
class Revision {
 public:
  MarkQuestions questions;

 protected:
  struct Change {
    bool dropped = false;
    bool drops_gap = false;  // the punctuation that stands alone after it
    bool joins_previous = false, joins_next = false;
    std::string_view line_breaks;  // that stand in the place of a dropped word
  };

  Revision(const Formatter& formatter, Text& text);

  Origin& origin_of(size_t word) { return origins_[words_[word].first_token]; }
  // The word's trail without its marks, which leaves quotes and brackets.
  std::string_view closers_of(const PassageWord& word);
  // Takes the marks off the end of its trail, but for an abbreviation's dot.
  static void remove_marks(PassageWord& word);
  // Keeps a stream from giving out this word and the rest, since more words may change them.
  void hold_from(size_t word);
  // Replaces the text, which ends the use of the words.
  void commit();

  const Formatter& formatter_;
  const Conventions& conventions_;
  const Grammar& grammar_;
  Text& text_;
  Passage passage_;
  std::vector<PassageWord>& words_ = passage_.words;
  // By word. Those that are given out, boosted or to be replaced are not to be touched.
  std::vector<bool> is_settled_;
  std::vector<Change> changes_;

 private:
  std::vector<std::string_view> tokens_;
  std::vector<Origin> origins_;  // by token
};

}  // namespace verbeam::formatting

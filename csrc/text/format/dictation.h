#pragma once

#include <optional>

#include "text/format/revision.h"

namespace verbeam::formatting {

// Turns spoken commands into marks and line breaks.
//
// A command's words may be meant as words, so each reading is scored. An n-gram model tells how
// well the words that the reading leaves fit together, the tagger how likely a mark is there,
// and the language whether the words around make a noun of the command.
class Dictation : public Revision {
 public:
  Dictation(const Formatter& formatter, Text& text);

  void write();

 private:
  // The words [first, last), which may be a command.
  struct Mention {
    // How many words the tagger sees of it.
    size_t shown_words() const { return command->stand_in.empty() ? last - first : 1; }

    size_t first, last;
    const Command* command;
    bool paired = false;  // it opens what another closes, or the reverse
  };

  // Of mentions in a row, those in [first, last) are commands, and the rest words.
  struct Reading {
    size_t first, last;
    float fit;                       // of the words that it leaves
    std::optional<size_t> question;  // about the place of its mark
  };

  void find_mentions();
  void leave_to_grammar();
  void pair_up();
  bool follows_determiner(const Mention& mention) const;

  std::vector<Reading> readings_of(size_t first, size_t last);
  float evidence_of_words(const Mention& mention, bool opens_run, bool is_alone) const;
  float cost_of(const Reading& reading, bool is_alone) const;
  float tagger_score(const Reading& reading) const;
  float score_of(const Reading& reading, bool is_alone) const;
  const Reading& best_of(std::span<const Reading> readings, bool is_alone) const;

  void obey(const Mention& mention);
  void restrain_marks(std::span<const Mention> obeyed);

  std::vector<Mention> mentions_;
  std::vector<size_t> plain_;               // the words that are taken as words for context
  std::vector<std::vector<Reading>> runs_;  // the readings of each run of mentions
};

}  // namespace verbeam::formatting

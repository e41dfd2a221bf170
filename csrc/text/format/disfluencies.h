#pragma once

#include "text/format/revision.h"

namespace verbeam::formatting {

// Drops fillers and stutters, and mends the marks and capitals that they leave.
class Disfluencies : public Revision {
 public:
  Disfluencies(const Formatter& formatter, Text& text);

  void write();

 private:
  // A comma after a word that stays, which may be there only for a filler's sake.
  struct Comma {
    size_t word, question;
  };

  void drop_fillers();
  void keep_fillers_between_numbers();
  void drop_false_starts();
  void drop_stutters();
  bool is_stutter(size_t first, size_t size, size_t read) const;
  // Fills `kept_` and `heard_` with the words that are not dropped.
  void close_up();

  // These take a place in `kept_`, before which words were dropped.
  void mend_opening(size_t place);
  void mend_ending(size_t place);

  std::vector<size_t> kept_;      // the words that stay
  std::vector<HeardWord> heard_;  // of those
  std::vector<bool> is_filler_;
  std::vector<Comma> commas_;
};

}  // namespace verbeam::formatting

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lm/vocabulary.h"
#include "text/format/passage.h"

namespace verbeam::formatting {

// Finds listed phrases among a passage's words. Case is ignored, and a hyphen is as a space.
class PhraseIndex {
 public:
  struct Match {
    size_t last = 0;  // one past its last word, or 0 if no phrase starts there
    size_t phrase = 0;
    // The words end within a phrase, which more of them may complete.
    bool may_grow = false;
    // The "'s" that its last word has in the text.
    std::string_view possessive;
  };

  // Gives the phrase that number, unless it has one. Returns its number.
  size_t add(std::span<const PassageWord> phrase, size_t number);

  // The longest that starts at this word and crosses no mark.
  Match longest_at(std::span<const PassageWord> words, size_t first) const;

 private:
  struct Entry {
    std::optional<size_t> phrase;
    bool goes_on = false;
  };

  const Entry* find(std::string_view start) const;

  Vocabulary starts_;           // of the phrases, word by word
  std::vector<Entry> entries_;  // by the id in `starts_`
};

}  // namespace verbeam::formatting

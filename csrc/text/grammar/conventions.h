#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "text/grammar/grammar.h"

// What a house style needs to know of a language, as one place speaks and writes it.
namespace verbeam::formatting {

// Words that ask for a mark in dictation.
struct Command {
  enum Role : uint8_t {
    kPause,    // ,
    kStop,     // .
    kBreak,    // a new line
    kOpens,    // (
    kCloses,   // )
    kJoins,    // -
    kSuffix,   // 's
    kBetween,  // &
  };

  std::string_view spoken, written;
  Role role;
  // In nats, of taking the words as this command wherever they stand.
  float cost;
  // What closes it, if it opens.
  std::string_view closer = {};
  // The words are no command unless the closer follows.
  bool needs_closer = false;
  // A word to show the tagger in their place, if it has not met them as a spoken mark.
  std::string_view stand_in = {};
};

// Why words are said twice in a row.
enum class Repeat {
  kMeant,    // "very very"
  kStutter,  // "the the"
  // Meant only if a phrase can end with the first of the two: "i told you you were right".
  kMeantAtPhraseEnd,
};

class Conventions {
 public:
  virtual ~Conventions() = default;

  virtual std::span<const Command> commands() const = 0;
  // Whether it is a word such as "the" or "my", which a noun follows and a mark does not.
  virtual bool is_determiner(std::string_view key) const = 0;
  // In nats, what the words around speak for the command's being meant as words. `before` has the
  // few that no mark parts from it. `is_alone` if the speaker dictates no other mark.
  virtual float evidence_of_words(const Command& command, std::span<const std::string_view> before,
                                  std::string_view after, bool is_alone) const = 0;

  virtual bool is_filler(std::span<const HeardWord> words, size_t at) const = 0;
  // Of the `size` words from `first` on, which the next `size` repeat.
  virtual Repeat repeat(std::span<const HeardWord> words, size_t first, size_t size) const = 0;

  // Whether this place writes anything otherwise than the grammar does.
  virtual bool differs_from_grammar() const = 0;
  // Puts its forms, of the same values, in the place of those that were chosen, which are in
  // order. The words before `first_free` stay out of them.
  virtual void localize(std::vector<Candidate>& chosen, std::span<const HeardWord> words,
                        size_t first_free) const = 0;
};

}  // namespace verbeam::formatting

#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/en/writing/lexicon.h"
#include "text/grammar/grammar.h"

namespace verbeam::formatting::en {

using enum NumberWord::Rank;
using enum NumberWord::Form;

// A unit or currency that is named by the words up to `end`.
struct Unit {
  size_t end;
  std::string symbol;
  std::string_view base;
  bool currency, singular;
};

// The words between two marks. Past either end lies an empty word, so rules look around freely.
class Speech {
 public:
  // The words [first, last) of a text.
  Speech(std::span<const HeardWord> text, size_t first, size_t last);

  size_t size() const { return words_.size(); }
  std::string_view key(size_t at) const { return at < size() ? words_[at].key : ""; }
  const HeardWord& heard(size_t at) const { return words_[at]; }
  const Sense& sense(size_t at) const { return at < size() ? *senses_[at] : *nothing_; }
  NumberWord number(size_t at) const { return sense(at).number; }
  bool has(size_t at, uint32_t flags) const { return sense(at).has(flags); }
  bool is(size_t at, NumberWord::Rank rank) const { return number(at).is(rank); }
  bool is_any(size_t at, std::initializer_list<std::string_view> keys) const;
  // "zero", "oh", "one" to "nine"
  bool is_digit_word(size_t at) const { return is(at, kZero) || is(at, kUnit); }
  bool is_point(size_t at) const { return key(at) == "point" || key(at) == "decimal"; }
  // Whether one of the few words before `at` has one of these flags.
  bool cued(size_t at, uint32_t flags, size_t within) const;

  // The end of "a m", "pm" and the like, or `at`.
  size_t past_meridiem(size_t at) const;
  // "pounds" names two.
  std::vector<Unit> units_at(size_t at) const;
  // Whether a singular unit makes an adjective of the number before it: "ten | milligram tablet".
  bool measures_one(size_t at) const;
  bool measures_many(size_t at) const;
  // Whether the word before makes a label of the number: "day | two", but not "per day | two".
  bool is_numbered(size_t at) const;

 protected:
  size_t first_;

 private:
  void add_simple_units(size_t at, std::vector<Unit>& units) const;

  std::span<const HeardWord> words_;
  std::vector<const Sense*> senses_;
  const Sense* nothing_ = &sense_of("");
};

// The comma of "two thousand, three hundred" parts nothing.
bool comma_within_number(std::span<const HeardWord> words, size_t before);

// Calls `visit` with the bounds of each stretch that no mark parts.
template <class Visit>
void for_each_stretch(std::span<const HeardWord> words, Visit&& visit) {
  for (size_t first = 0, at = 0; at < words.size(); ++at) {
    const HeardWord::Break after = words[at].after;
    if (at + 1 == words.size() || after == HeardWord::kMark ||
        (after == HeardWord::kComma && !comma_within_number(words, at))) {
      visit(first, at + 1);
      first = at + 1;
    }
  }
}

// Fills the gap after each word of the speech.
void weigh_gaps(const Speech& speech, std::span<Gap> gaps);

// Speech with its gaps, to which rules offer their candidates.
class Proposal : public Speech {
 public:
  Proposal(std::span<const HeardWord> text, size_t first, size_t last, std::span<const Gap> gaps,
           std::vector<Candidate>& candidates)
      : Speech(text, first, last), gaps_(gaps.subspan(first)), candidates_(candidates) {}

  // Whether the word and the next are heard as one number.
  bool tied(size_t at) const { return at < size() && gaps_[at].tied; }

  // Within one number, only the gap of "six thirty | four people" can end a written form.
  bool may_end(size_t end) const;

  // The place in the whole text.
  uint32_t place(size_t at) const { return static_cast<uint32_t>(first_ + at); }

  // Of taking words as one number where the first may be a count: "two ten milligram tablets" are
  // two tablets, but "a two ten volt line" is one line.
  float cost_of_merging(size_t first, size_t last) const;

  // Adds the costs that the words around it bring. The result is valid until the next offer.
  Candidate& offer(size_t first, size_t last, Shape shape, float cost, std::string text);

 private:
  float cost_in_place(size_t first, size_t last, Shape shape) const;
  // Whether a count may be hidden in what sounds like one number.
  bool may_end_in_dose(size_t first, size_t last) const;
  bool may_start_with_count(size_t first, size_t last) const;

  std::span<const Gap> gaps_;
  std::vector<Candidate>& candidates_;
  Candidate refused_{};
};

}  // namespace verbeam::formatting::en

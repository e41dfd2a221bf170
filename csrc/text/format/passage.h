#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/letters.h"
#include "text/grammar/grammar.h"
#include "text/tagger/decisions.h"

namespace verbeam::formatting {

// What is known of one stretch of a text between spaces.
struct Origin {
  uint32_t first = 0, last = 0;  // the caller's words that it came from
  float pause = 0;               // seconds of silence after it
  bool boosted = false;
  bool unbroken = false;  // it is one number or address with what follows
  // What it is, such as "money", or null for a plain word. It lives as long as the formatter.
  const char* kind = nullptr;
  // What a house style has found: that no written form may go on past it, that it starts with a
  // capital, and how many nats more a mark after it costs.
  bool parted = false, opens_sentence = false;
  float mark_cost = 0;
};

// At this cost, not even the last word gets a mark.
inline constexpr float kNoMarkCost = 100;

struct PassageWord {
  // Whether punctuation already follows it.
  bool marked() const { return has_mark && !abbreviation; }
  // Whether it is spelled as the user wants it, as a name is that was boosted with its capitals.
  bool fixed() const { return replaced || (boosted && has_capital); }

  // In the text: `text` between opening and closing punctuation, and all up to the next word.
  std::string_view lead, text, trail, gap;
  std::string_view key;  // as models read it
  // From the network for numbers, and from that for marks and case. They may be the same.
  const Decision *decision = nullptr, *style = nullptr;
  // What it is written as, and the card or telephone number that it is part of.
  const char *kind = nullptr, *private_kind = nullptr;
  uint32_t first_token = 0, last_token = 0;  // the stretches between spaces, inclusive
  float pause = 0, mark_cost = 0;
  char mark = 0;  // to add after it
  bool has_mark = false, ends_sentence = false;
  bool abbreviation = false;  // its trail is a dot that need not end a sentence
  bool has_capital = false, boosted = false;
  bool spelled = false;   // the rewriter has chosen its case
  bool frozen = false;    // a stream has given it out already
  bool unbroken = false;  // no mark may follow it
  bool parted = false;    // no written form may go on past it
  bool replaced = false;  // it is from the user's replacements
};

// Whether it is punctuation that ends a clause or a sentence.
bool is_mark(char32_t c);

HeardWord::Break break_between(const PassageWord& word, const PassageWord& next);
std::vector<HeardWord> as_heard(std::span<const PassageWord> words);

// A text as words, which keep all that lies between them.
class Passage {
 public:
  // `origins` is empty or has an entry for each token. The first `frozen` tokens stay as they are.
  // `grammar` is null for a language that has none.
  Passage(std::string_view text, const std::vector<Origin>& origins, size_t frozen,
          const Grammar* grammar);

  // Parts "twenty-five" into words; the hyphen becomes the gap between them.
  void split_hyphens();
  // Some recognisers write so.
  bool is_all_capitals() const;
  void lower_case();

  // Sets all that follows from the word's text and trail.
  void describe(PassageWord& word);
  std::string_view keep(std::string text) { return store_.emplace_front(std::move(text)); }

  std::string write() const;
  // The origins of the tokens of `write()`, given those of the text.
  std::vector<Origin> trace(const std::vector<Origin>& origins) const;

  std::vector<PassageWord> words;

 private:
  std::string_view opening_;  // all before the first word
  size_t text_size_;
  const Grammar* grammar_;
  std::forward_list<std::string> store_;
};

}  // namespace verbeam::formatting

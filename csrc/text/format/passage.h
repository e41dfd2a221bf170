#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "text/format/letters.h"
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
};

struct Word {
  // Whether punctuation already follows it.
  bool marked() const { return has_mark && !abbreviation; }
  // A name that was boosted with its capitals is spelled as the user wants it.
  bool fixed() const { return !decision || frozen || (boosted && has_capital); }

  // In the text: `text` between opening and closing punctuation, and all up to the next word.
  std::string_view lead, text, trail, gap;
  std::string_view key;  // as models read it
  // From the network for numbers, and from that for marks and case. They may be the same.
  const Decision *decision = nullptr, *style = nullptr;
  // What it is written as, and the card or telephone number that it is part of.
  const char *kind = nullptr, *private_kind = nullptr;
  uint32_t first_token = 0, last_token = 0;  // the stretches between spaces, inclusive
  float pause = 0;
  char mark = 0;  // to add after it
  bool has_mark = false, ends_sentence = false;
  bool abbreviation = false;  // its trail is a dot that need not end a sentence
  bool has_capital = false, boosted = false;
  bool spelled = false;   // the rewriter has chosen its case
  bool frozen = false;    // a stream has given it out already
  bool unbroken = false;  // no mark may follow it
};

Heard::Break break_between(const Word& word, const Word& next);

// A text as words, which keep all that lies between them.
class Passage {
 public:
  // `origins` is empty or has an entry for each token. The first `frozen` tokens stay as they are.
  // `grammar` is null for a language that has none.
  Passage(std::string_view text, const std::vector<Origin>& origins, size_t frozen,
          const Grammar* grammar);

  // Parts "twenty-five" into words; the hyphen becomes the gap between them.
  void split_hyphens();
  // Whether it is all in capitals, as some recognisers write.
  bool shouts() const;
  // Whether it has its marks and capitals already. With `marks_suffice`, text in small letters
  // counts too if it has a mark inside.
  bool finished(bool marks_suffice) const;
  bool has_its_marks() const;
  bool starts_small() const;
  void lower_case();

  // Sets all that follows from the word's text and trail.
  void describe(Word& word);
  std::string_view keep(std::string text) { return store_.emplace_front(std::move(text)); }

  std::string write() const;
  // The origins of the tokens of `write()`, given those of the text.
  std::vector<Origin> trace(const std::vector<Origin>& origins) const;

  std::vector<Word> words;

 private:
  std::string_view opening_;  // all before the first word
  size_t text_size_;
  const Grammar* grammar_;
  std::forward_list<std::string> store_;
};

}  // namespace verbeam::formatting

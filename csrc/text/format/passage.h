#pragma once

#include <cstdint>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "text/tagger/decisions.h"
#include "text/format/letters.h"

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

// How a spoken word is tied to the next one.
enum class Link : uint8_t {
  kNone,
  kNeighbour,  // two numbers that may be one: "nineteen | eighty"
  kRange,      // "five | to | seven"
  kAmount,     // "five | dollars | ten | cents"
  kSame,       // one number: "twenty | five"
};

struct Word {
  // Whether punctuation already follows it.
  bool marked() const { return has_mark && !abbreviation; }

  // In the text: `text` between opening and closing punctuation, and all up to the next word.
  std::string_view lead, text, trail, gap;
  std::string_view key;  // as models read it
  const Decision* decision = nullptr;
  uint32_t first_token = 0, last_token = 0;  // the stretches between spaces, inclusive
  float pause = 0;
  Link link = Link::kNone;
  char mark = 0;  // to add after it
  bool has_mark = false, ends_sentence = false;
  bool abbreviation = false;  // its trail is a dot that need not end a sentence
  bool has_capital = false, boosted = false;
  bool spelled = false;   // the rewriter has chosen its case
  bool frozen = false;    // a stream has given it out already
  bool unbroken = false;  // no mark may follow it
};

// A text as words, which keep all that lies between them.
class Passage {
 public:
  // `origins` is empty or has an entry for each token. The first `frozen` tokens stay as they are.
  Passage(std::string_view text, const std::vector<Origin>& origins, size_t frozen);

  // Parts "twenty-five" into words; the hyphen becomes the gap between them.
  void split_hyphens(bool (*is_number)(std::string_view key));
  // Whether it is all in capitals, as some recognisers write.
  bool shouts() const;
  // Whether it has its marks and capitals already. With `marks_suffice`, text in small letters
  // counts too if it has a mark inside.
  bool finished(bool marks_suffice) const;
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
  std::forward_list<std::string> store_;
};

}  // namespace verbeam::formatting

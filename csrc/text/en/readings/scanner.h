#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/en/readings/reading.h"
#include "text/en/readings/tables.h"
#include "text/en/readings/tokens.h"

namespace verbeam::text {

// The semiotic classes of Sproat and Jaitly's text normalization data.
enum class Kind : uint8_t {
  kPlain,
  kPunct,
  kVerbatim,
  kLetters,
  kCardinal,
  kOrdinal,
  kDecimal,
  kFraction,
  kDigit,
  kMoney,
  kMeasure,
  kDate,
  kTime,
  kTelephone,
  kAddress,
  kElectronic,
};

std::string_view name_of(Kind kind);

// One way to take tokens [begin, end).
struct Span {
  enum Use : uint8_t {
    kRewritten,  // Its usual reading replaces it.
    kSpelled,    // Usually read in its own way, but fine as it is written ("FBI").
    kAsWritten,
    kOther,  // Valid here, but not what is usually meant.
  };

  int begin, end;
  Kind kind;
  Use use;
  Reading reading;
  bool numeric;  // It holds a number that is not written in words.
};

// Finds the spans of one text. They form a graph from its first token to its last, and each path
// through it is a way to read the text. An arena must be in use for as long as they are needed.
class Scanner {
 public:
  enum Mode {
    kUsual,     // Only the usual path.
    kEveryWay,  // Every path.
    kFragment,  // Every path, of a text that was cut from its context: "V" may be "the fifth".
  };

  Scanner(const Tables& tables, const Tokens& tokens, Mode mode);

  // By first token, then best first. Tokens that lie inside every span around them start none.
  std::span<const Span> spans() const { return spans_; }
  std::span<const Span> spans_at(int token) const {
    return spans().subspan(first_span_[token], first_span_[token + 1] - first_span_[token]);
  }
  // What `normalize` takes at a token, and what a speaker would.
  const Span& written_choice(int token) const;
  const Span& spoken_choice(int token) const;
  const Tokens& tokens() const { return tokens_; }

  // The rest is for the rules.

  struct Match {
    const Entries* entries = nullptr;
    const Entry* entry = nullptr;
    int end = 0;
    explicit operator bool() const { return entry != nullptr; }
  };

  const Token& operator[](int token) const { return tokens_[token]; }
  const Tables& tables() const { return tables_; }
  bool fragment() const { return mode_ == kFragment; }
  bool has(int token, uint32_t roles) const {
    const Entries* entries = entries_at(token);
    return entries && entries->roles & roles;
  }
  // Whether any spelling in the tables starts with the token.
  bool listed(int token) const { return entries_at(token) != nullptr; }
  // The longest spelling in the tables that starts at `token` and has one of `roles`.
  Match match(int token, uint32_t roles) const;
  // Whether the token is `mark` and touches the one before.
  bool attached(int token, std::string_view mark) const {
    return tokens_[token].tight && tokens_[token].is(mark);
  }
  bool attached_digits(int token) const { return tokens_[token].tight && tokens_[token].digits(); }
  // Whether the token is one of `marks`, touching digits on its right and anything on its left.
  bool joins_digits(int token, std::string_view marks) const {
    return tokens_[token].tight && tokens_[token].one_of(marks) && attached_digits(token + 1);
  }
  // Whether no letter or digit touches the token on its left.
  bool starts_word(int token) const {
    return !tokens_[token].tight || !tokens_[token - 1].alphanumeric();
  }
  // Whether a span that ends before `token` leaves no piece of a word or number behind.
  bool ends_word(int token) const {
    return !(tokens_[token].tight && tokens_[token].alphanumeric()) && !joins_digits(token, ".,");
  }
  // Whether the token could be a name: capitalized, if the text has cases to go by.
  bool name(int token) const;
  // Past the full stop of an abbreviation that ends before `token`, unless it ends a sentence.
  int past_stop(int token) const;

  // Adds a span from the current token, unless the reading is empty.
  void offer(int end, Kind kind, Reading reading, Span::Use use = Span::kRewritten);
  void offer_if(bool usual, int end, Kind kind, Reading reading) {
    offer(end, kind, reading, usual ? Span::kRewritten : Span::kOther);
  }
  // Whether a rule has claimed the current token.
  bool claimed() const { return claimed_; }

 private:
  const Entries* entries_at(int token) const {
    return static_cast<size_t>(token) < entries_.size() ? entries_[token] : nullptr;
  }
  void apply_rules(int token);

  const Tables& tables_;
  const Tokens& tokens_;
  Mode mode_;
  std::vector<const Entries*> entries_;
  std::vector<Span> spans_;
  std::vector<int> first_span_;
  int current_ = 0;
  bool claimed_ = false;
};

}  // namespace verbeam::text

#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "text/en/readings/tables.h"
#include "text/readings/spans.h"

namespace verbeam::text {

// Applies the English rules to one text.
class Scanner final : public SpanFinder {
 public:
  Scanner(const Tables& tables, const Tokens& tokens, Mode mode);

  void find(int token, std::vector<Span>& spans) override;

  // The rest is for the rules.

  struct Match {
    const Entries* entries = nullptr;
    const Entry* entry = nullptr;
    int end = 0;
    explicit operator bool() const { return entry != nullptr; }
  };

  const Token& operator[](int token) const { return tokens_[token]; }
  const Tables& tables() const { return tables_; }
  const Tokens& tokens() const { return tokens_; }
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
  void offer(int end, Kind kind, Reading reading, Span::Use use = Span::kRewritten,
             Reading unit = {});
  void offer_if(bool usual, int end, Kind kind, Reading reading, Reading unit = {}) {
    offer(end, kind, reading, usual ? Span::kRewritten : Span::kOther, unit);
  }
  // Whether a rule has claimed the current token.
  bool claimed() const { return claimed_; }
  // Whether the current token is part of a usual span of this kind, which is being taken apart.
  bool inside(Kind kind) const { return current_ < usual_.end && usual_.kind == kind; }

 private:
  const Entries* entries_at(int token) const {
    return static_cast<size_t>(token) < entries_.size() ? entries_[token] : nullptr;
  }

  const Tables& tables_;
  const Tokens& tokens_;
  Mode mode_;
  std::vector<const Entries*> entries_;
  std::vector<Span>* spans_ = nullptr;
  Span usual_{};  // The last on the usual path before the current token.
  int current_ = 0;
  bool claimed_ = false;
};

}  // namespace verbeam::text

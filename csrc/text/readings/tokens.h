#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/ascii.h"

namespace verbeam::text {

// A run of letters (with any inner apostrophes), a run of ASCII digits, or one other character.
struct Token {
  enum Type : uint8_t { kEdge, kWord, kDigits, kPunctuation, kSymbol };

  std::string_view text;
  std::string_view folded;  // In lower case, with one kind of apostrophe and of hyphen.
  Type type = kEdge;
  bool tight = false;  // No space parts it from the token before.
  bool ascii = true;
  bool capitalized = false;
  bool upper = false;  // All of its letters are capitals.
  bool mixed = false;  // It has both cases, and a capital past the start.

  bool is(std::string_view other) const { return folded == other; }
  bool word() const { return type == kWord; }
  bool digits() const { return type == kDigits; }
  bool alphanumeric() const { return word() || digits(); }
  bool mark() const { return type == kPunctuation || type == kSymbol; }
  bool one_of(std::string_view marks) const {
    return mark() && folded.size() == 1 && marks.find(folded[0]) != marks.npos;
  }
  bool dash() const { return is("-") || is("–"); }
  // Whether a speaker would stop here, so that a number ends.
  bool pause() const { return one_of(",.;!?()\n"); }
  int size() const { return static_cast<int>(text.size()); }
};

// The tokens of a UTF-8 text, which must outlive them.
class Tokens {
 public:
  // It holds only the first `window` of them, until it slides.
  explicit Tokens(std::string_view text, size_t window = SIZE_MAX);
  Tokens(const Tokens&) = delete;

  // Whether the text goes on past the tokens that are held.
  bool partial() const { return read_ < text_.size(); }
  // Drops the first `count` tokens, and reads on.
  void slide(int count);

  int size() const { return static_cast<int>(tokens_.size()); }
  // Past either end lies a token of type kEdge, so rules look around without checks.
  const Token& operator[](int index) const {
    return static_cast<size_t>(index) < tokens_.size() ? tokens_[index] : kOutside;
  }
  // Tokens [begin, end) as written, and folded with single spaces.
  std::string_view text(int begin, int end) const;
  std::string_view folded(int begin, int end) const;

  // With one case throughout, capitals say nothing about names.
  bool caseless() const { return !has_upper_ || !has_lower_; }
  bool has_greek_word() const { return has_greek_word_; }

 private:
  static const Token kOutside;
  std::string_view text_;
  size_t window_;
  size_t read_ = 0, written_ = 0;  // The bytes of `text_` and of `folded_` so far.
  bool tight_ = false;
  std::string folded_;
  std::vector<Token> tokens_;
  bool has_upper_ = false, has_lower_ = false, has_greek_word_ = false;
};

}  // namespace verbeam::text

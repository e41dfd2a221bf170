#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace verbeam {

inline constexpr std::string_view kSeparators[] = {"|", " ", "▁", "<space>", "<SPACE>", "[SPACE]"};
bool is_separator_name(std::string_view name);
// Whether the name is one of those that the blank goes by.
bool is_blank_name(std::string_view name);

enum class Scheme : uint8_t { kCharacters, kSentencePiece, kByteLevel, kWordPiece };
Scheme find_scheme(const std::vector<std::string_view>& names);

// What a token writes. It may be part of a UTF-8 character.
struct Piece {
  std::string text;
  bool starts_word = false;

  bool separates() const { return starts_word && text.empty(); }
};

// A token by its index or its name, or nothing to have it found.
using TokenChoice = std::variant<std::monostate, int64_t, std::string>;

// A model's tokens. docs/decoding.md gives the rules that find the blank and the separator.
struct TokenSet {
  // The separator "" says that there is none.
  TokenSet(std::vector<std::string> listed, const TokenChoice& given_blank,
           const TokenChoice& given_separator);

  size_t size() const { return names.size(); }

  std::vector<std::string> names;  // one for each column, the blank included
  std::vector<Piece> pieces;       // likewise
  uint32_t blank;
  bool blank_is_guess;                // nothing names it, so it is taken to follow the tokens
  std::optional<uint32_t> separator;  // the token that only parts words
  Scheme scheme;
  bool marks_words;  // the tokens show where words begin
};

}  // namespace verbeam

#include "text/readings/tokens.h"

#include <algorithm>

#include "base/error.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::text {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 28;
constexpr auto kSpace = Token::kEdge;

Token::Type type_of(char32_t c) {
  if (c < 0x80) {
    if ((c | 32) - 'a' < 26) return Token::kWord;
    if (c - '0' < 10) return Token::kDigits;
    // A line break is a token so that no span runs across it.
    return c <= ' ' && c != '\n' ? kSpace : Token::kPunctuation;
  }
  constexpr Token::Type kOfClass[] = {Token::kWord, kSpace, Token::kPunctuation, Token::kSymbol};
  return kOfClass[static_cast<size_t>(unicode::broad_class(c))];
}

struct Character {
  char32_t code;
  size_t bytes;
};

// The character at `at`, with look-alike apostrophes and hyphens made one.
inline Character decode(std::string_view text, size_t at) {
  if (at >= text.size()) return {' ', 0};
  const auto lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return {lead, 1};
  std::string_view rest = text.substr(at);
  char32_t code = utf8::pop_multibyte(rest);
  const size_t bytes = text.size() - at - rest.size();
  if (bytes == 1) reject("the text is not UTF-8 at byte ", at);
  if (code == U'’') code = '\'';
  if (code == 0x2010 || code == 0x2011) code = '-';
  return {code, bytes};
}

std::string_view between(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<size_t>(last.data() + last.size() - first.data())};
}

}  // namespace

const Token Tokens::kOutside;

Tokens::Tokens(std::string_view text, size_t window) : text_(text), window_(window) {
  if (text.size() > kMaxTextBytes) {
    reject("a text of ", text.size(), " bytes is past the limit of ", kMaxTextBytes);
  }
  // Lower case is at most half as long again, so the views into this buffer never move.
  folded_.resize(text.size() * 3 / 2 + 4);
  tokens_.reserve(std::min(text.size() / 4 + 2, window));
  slide(0);
  if (!partial()) return;
  // The cases and scripts of the whole text bear on its first token.
  while (partial()) slide(size());
  read_ = written_ = 0;
  tight_ = false;
  slide(size());
}

void Tokens::slide(int count) {
  tokens_.erase(tokens_.begin(), tokens_.begin() + count);
  const std::string_view text = text_;
  char* out = folded_.data() + written_;
  bool tight = tight_;
  size_t at = read_;
  for (size_t room = window_ - tokens_.size(); room && at < text.size();) {
    Character c = decode(text, at);
    const Token::Type type = type_of(c.code);
    if (type == kSpace) {
      if (tight) *out++ = ' ';
      tight = false;
      at += c.bytes;
      continue;
    }
    Token& token = tokens_.emplace_back();
    const size_t begin = at;
    const char* folded = out;
    int capitals = 0, others = 0, greek = 0;
    while (true) {
      char32_t small = c.code;
      if (c.code < 0x80) {
        small = ascii_lower(static_cast<char>(c.code));
      } else {
        token.ascii = false;
        greek += c.code >= 0x386 && c.code <= 0x3CE;
        if (type == Token::kWord) small = unicode::to_lower(c.code);
      }
      if (at == begin) token.capitalized = small != c.code;
      (small != c.code ? capitals : others) += c.code != '\'';
      utf8::write(small, out);
      at += c.bytes;
      if (type != Token::kWord && type != Token::kDigits) break;
      c = decode(text, at);
      if (type_of(c.code) == type) continue;
      if (type != Token::kWord || c.code != '\'') break;
      if (type_of(decode(text, at + c.bytes).code) != Token::kWord) break;
    }
    token.text = text.substr(begin, at - begin);
    token.folded = {folded, static_cast<size_t>(out - folded)};
    token.type = type;
    token.tight = tight;
    token.upper = capitals && !others;
    token.mixed = others && capitals > token.capitalized;
    has_upper_ |= capitals > 0;
    has_lower_ |= type == Token::kWord && others > 0;
    has_greek_word_ |= greek > 1;
    tight = true;
    --room;
  }
  read_ = at;
  written_ = out - folded_.data();
  tight_ = tight;
}

std::string_view Tokens::text(int begin, int end) const {
  return between(tokens_[begin].text, tokens_[end - 1].text);
}

std::string_view Tokens::folded(int begin, int end) const {
  return between(tokens_[begin].folded, tokens_[end - 1].folded);
}

}  // namespace verbeam::text

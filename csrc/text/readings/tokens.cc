#include "text/readings/tokens.h"

#include <algorithm>

#include "base/error.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::text {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 28;
constexpr auto kSpace = Token::kEdge;

struct Range {
  char32_t first, last;
  Token::Type type;
};

// Whatever is not listed counts as a letter, which keeps vowel signs and joiners in their words.
constexpr Range kRanges[] = {
    {0x80, 0xA0, kSpace},
    {0xA1, 0xA1, Token::kPunctuation},
    {0xA2, 0xAA, Token::kSymbol},
    {0xAB, 0xAB, Token::kPunctuation},
    {0xAC, 0xAC, Token::kSymbol},
    {0xAE, 0xB4, Token::kSymbol},
    {0xB6, 0xB8, Token::kPunctuation},
    {0xB9, 0xBA, Token::kSymbol},
    {0xBB, 0xBB, Token::kPunctuation},
    {0xBC, 0xBE, Token::kSymbol},
    {0xBF, 0xBF, Token::kPunctuation},
    {0xD7, 0xD7, Token::kSymbol},
    {0xF7, 0xF7, Token::kSymbol},
    {0x37E, 0x37E, Token::kPunctuation},
    {0x387, 0x387, Token::kPunctuation},
    {0x589, 0x58A, Token::kPunctuation},
    {0x5BE, 0x5BE, Token::kPunctuation},
    {0x60C, 0x60D, Token::kPunctuation},
    {0x61B, 0x61F, Token::kPunctuation},
    {0x6D4, 0x6D4, Token::kPunctuation},
    {0x964, 0x965, Token::kPunctuation},
    {0xE3F, 0xE3F, Token::kSymbol},
    {0x104A, 0x104B, Token::kPunctuation},
    {0x1361, 0x1368, Token::kPunctuation},
    {0x17D4, 0x17D6, Token::kPunctuation},
    {0x2000, 0x200B, kSpace},
    {0x200E, 0x200F, kSpace},
    {0x2010, 0x2029, Token::kPunctuation},
    {0x202A, 0x202F, kSpace},
    {0x2030, 0x2031, Token::kSymbol},
    {0x2032, 0x205E, Token::kPunctuation},
    {0x205F, 0x206F, kSpace},
    {0x2070, 0x20CF, Token::kSymbol},
    {0x2100, 0x2BFF, Token::kSymbol},
    {0x2E00, 0x2E7F, Token::kPunctuation},
    {0x3000, 0x3000, kSpace},
    {0x3001, 0x3003, Token::kPunctuation},
    {0x3008, 0x301F, Token::kPunctuation},
    {0x30FB, 0x30FB, Token::kPunctuation},
    {0xFE10, 0xFE19, Token::kPunctuation},
    {0xFE30, 0xFE6B, Token::kPunctuation},
    {0xFEFF, 0xFEFF, kSpace},
    {0xFF01, 0xFF0F, Token::kPunctuation},
    {0xFF1A, 0xFF1F, Token::kPunctuation},
    {0xFF5B, 0xFF65, Token::kPunctuation},
    {0x1F000, 0x1FAFF, Token::kSymbol},
};

Token::Type type_of(char32_t c) {
  if (c < 0x80) {
    if ((c | 32) - 'a' < 26) return Token::kWord;
    if (c - '0' < 10) return Token::kDigits;
    // A line break is a token so that no span runs across it.
    return c <= ' ' && c != '\n' ? kSpace : Token::kPunctuation;
  }
  const Range* range = std::ranges::lower_bound(kRanges, c, {}, &Range::last);
  return range != std::end(kRanges) && range->first <= c ? range->type : Token::kWord;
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

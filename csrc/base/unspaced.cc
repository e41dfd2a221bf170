#include "base/unspaced.h"

#include <algorithm>
#include <string>

#include "base/utf8.h"

namespace verbeam {
namespace {

using enum Script;

struct Range {
  char32_t first, last;
  Script script;
};

constexpr Range kRanges[] = {
    {0x0E00, 0x0EFF, kAlphabet},  // Thai, Lao
    {0x1000, 0x109F, kAlphabet},  // Myanmar
    {0x1780, 0x17FF, kAlphabet},  // Khmer
    {0x3001, 0x3004, kWideMark}, {0x3005, 0x3007, kHan},      {0x3008, 0x303F, kWideMark},
    {0x3040, 0x30FF, kKana},     {0x3400, 0x9FFF, kHan},      {0xF900, 0xFAFF, kHan},
    {0xFF01, 0xFF0F, kWideMark}, {0xFF1A, 0xFF1F, kWideMark}, {0xFF61, 0xFF65, kWideMark},
    {0xFF66, 0xFF9F, kKana},     {0x20000, 0x323AF, kHan},
};

}  // namespace

Script script_of(char32_t c) {
  if (c < kRanges[0].first) return kSpaced;
  const Range* range = std::ranges::lower_bound(kRanges, c, {}, &Range::last);
  return range != std::end(kRanges) && c >= range->first ? range->script : kSpaced;
}

std::vector<std::pair<char32_t, char32_t>> ranges_of(Script script) {
  std::vector<std::pair<char32_t, char32_t>> ranges;
  for (const Range& range : kRanges) {
    if (range.script == script) ranges.emplace_back(range.first, range.last);
  }
  return ranges;
}

// The first bytes of a character of three tell its script, so any ending will do.
char32_t first_character(std::string_view text) {
  if (text.empty()) return 0;
  std::string padded(text.substr(0, 4));
  if ((text[0] & 0xF0) == 0xE0) padded += "\xA1\xA1";
  return utf8::pop(text = padded);
}

char32_t last_character(std::string_view text) { return text.empty() ? 0 : utf8::pop_back(text); }

}  // namespace verbeam

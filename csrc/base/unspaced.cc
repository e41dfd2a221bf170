#include "base/unspaced.h"

#include <algorithm>
#include <span>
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

struct Span {
  char32_t first, last;
};

// Vowel signs and tone marks, which need the letter before them.
constexpr Span kFollowing[] = {{0x0E30, 0x0E3A}, {0x0E47, 0x0E4E}, {0x0EB0, 0x0EBC},
                               {0x0EC8, 0x0ECE}, {0x102B, 0x103E}, {0x17B4, 0x17D3},
                               {0x3099, 0x309E}, {0xFF9E, 0xFF9F}};
constexpr std::u32string_view kFollowingKana = U"々ーぁぃぅぇぉゃゅょゎァィゥェォャュョヮ";
// Vowels that are written before their consonant, and signs that stack the next letter.
constexpr Span kLeading[] = {
    {0x0E40, 0x0E44}, {0x0EC0, 0x0EC4}, {0x1039, 0x1039}, {0x17D2, 0x17D2}};

bool is_in(std::span<const Span> ranges, char32_t c) {
  return std::ranges::any_of(ranges,
                             [c](Span range) { return range.first <= c && c <= range.last; });
}

}  // namespace

bool binds_to_previous(char32_t c) {
  return is_in(kFollowing, c) || kFollowingKana.find(c) != kFollowingKana.npos;
}

bool binds_to_next(char32_t c) { return is_in(kLeading, c); }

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
  if (utf8::length_from_lead(text[0]) == 3) padded += "\xA1\xA1";
  return utf8::pop(text = padded);
}

char32_t last_character(std::string_view text) { return text.empty() ? 0 : utf8::pop_back(text); }

}  // namespace verbeam

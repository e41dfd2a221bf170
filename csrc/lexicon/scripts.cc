#include "lexicon/scripts.h"

#include <algorithm>
#include <span>

#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

using enum Script;

struct Range {
  char32_t first, last;
  Script script = kSpaced;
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

// Vowel signs and tone marks, which need the letter before them.
constexpr Range kFollowing[] = {{0x0E30, 0x0E3A}, {0x0E47, 0x0E4E}, {0x0EB0, 0x0EBC},
                                {0x0EC8, 0x0ECE}, {0x102B, 0x103E}, {0x17B4, 0x17D3},
                                {0x3099, 0x309E}, {0xFF9E, 0xFF9F}};
constexpr std::u32string_view kFollowingKana = U"々ーぁぃぅぇぉゃゅょゎァィゥェォャュョヮ";
// Vowels that are written before their consonant, and signs that stack the next letter.
constexpr Range kLeading[] = {
    {0x0E40, 0x0E44}, {0x0EC0, 0x0EC4}, {0x1039, 0x1039}, {0x17D2, 0x17D2}};

const Range* range_of(std::span<const Range> ranges, char32_t c) {
  const auto range = std::ranges::lower_bound(ranges, c, {}, &Range::last);
  return range != ranges.end() && c >= range->first ? &*range : nullptr;
}

Script script_of(char32_t c) {
  const Range* range = c < kRanges[0].first ? nullptr : range_of(kRanges, c);
  return range ? range->script : kSpaced;
}

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// The first bytes of a character of three tell its script, so any ending will do.
char32_t first_character(std::string_view text) {
  if (text.empty()) return 0;
  std::string padded(text.substr(0, 4));
  if ((text[0] & 0xF0) == 0xE0) padded += "\xA1\xA1";
  return utf8::pop(text = padded);
}

char32_t last_character(std::string_view text) {
  if (text.empty()) return 0;
  size_t begin = text.size() - 1;
  while (begin > 0 && text.size() - begin < 4 && is_continuation(text[begin])) --begin;
  return utf8::pop(text = text.substr(begin));
}

Edge edge_of(char32_t c) {
  const Script script = script_of(c);
  return script == kSpaced ? Edge::kPlain : script == kHan ? Edge::kLikely : Edge::kPossible;
}

}  // namespace

Script first_script(std::string_view text) { return script_of(first_character(text)); }
Script last_script(std::string_view text) { return script_of(last_character(text)); }

std::vector<std::pair<char32_t, char32_t>> ranges_of(Script script) {
  std::vector<std::pair<char32_t, char32_t>> ranges;
  for (const Range& range : kRanges) {
    if (range.script == script) ranges.emplace_back(range.first, range.last);
  }
  return ranges;
}

Edge edge_before(std::string_view text) {
  if (text.empty() || is_continuation(text[0])) return Edge::kBound;
  const char32_t c = first_character(text);
  const bool follows = range_of(kFollowing, c) || kFollowingKana.find(c) != kFollowingKana.npos;
  return follows ? Edge::kBound : edge_of(c);
}

Edge edge_after(std::string_view text) {
  const char32_t c = last_character(text);
  return range_of(kLeading, c) ? Edge::kBound : edge_of(c);
}

std::vector<std::string_view> unspaced_parts(std::string_view text) {
  std::vector<std::string_view> parts;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view before = text.substr(0, text.size() - rest.size());
    const Edge gap = edge_between(edge_after(before), edge_before(rest));
    const bool mark = unicode::is_punctuation(utf8::pop(rest));
    if (before.empty() || mark || gap == Edge::kPlain || gap == Edge::kBound) continue;
    parts.push_back(before);
    text.remove_prefix(before.size());
  }
  parts.push_back(text);
  return parts;
}

}  // namespace verbeam

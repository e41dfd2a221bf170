#include "lexicon/scripts.h"

#include <algorithm>
#include <span>

#include "base/unicode.h"
#include "base/unspaced.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

using enum Script;

struct Range {
  char32_t first, last;
};

// Vowel signs and tone marks, which need the letter before them.
constexpr Range kFollowing[] = {{0x0E30, 0x0E3A}, {0x0E47, 0x0E4E}, {0x0EB0, 0x0EBC},
                                {0x0EC8, 0x0ECE}, {0x102B, 0x103E}, {0x17B4, 0x17D3},
                                {0x3099, 0x309E}, {0xFF9E, 0xFF9F}};
constexpr std::u32string_view kFollowingKana = U"々ーぁぃぅぇぉゃゅょゎァィゥェォャュョヮ";
// Vowels that are written before their consonant, and signs that stack the next letter.
constexpr Range kLeading[] = {
    {0x0E40, 0x0E44}, {0x0EC0, 0x0EC4}, {0x1039, 0x1039}, {0x17D2, 0x17D2}};

bool is_in(std::span<const Range> ranges, char32_t c) {
  return std::ranges::any_of(ranges,
                             [c](Range range) { return range.first <= c && c <= range.last; });
}

Edge edge_of(char32_t c) {
  const Script script = script_of(c);
  return script == kSpaced ? Edge::kPlain : script == kHan ? Edge::kLikely : Edge::kPossible;
}

}  // namespace

Edge edge_before(std::string_view text) {
  if (text.empty() || utf8::is_continuation(text[0])) return Edge::kBound;
  const char32_t c = first_character(text);
  const bool follows = is_in(kFollowing, c) || kFollowingKana.find(c) != kFollowingKana.npos;
  return follows ? Edge::kBound : edge_of(c);
}

Edge edge_after(std::string_view text) {
  const char32_t c = last_character(text);
  return is_in(kLeading, c) ? Edge::kBound : edge_of(c);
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

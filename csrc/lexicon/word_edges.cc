#include "lexicon/word_edges.h"

#include "base/unicode.h"
#include "base/unspaced.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

using enum Script;

Edge edge_of(char32_t c) {
  const Script script = script_of(c);
  return script == kSpaced ? Edge::kPlain : script == kHan ? Edge::kLikely : Edge::kPossible;
}

}  // namespace

Edge edge_before(std::string_view text) {
  if (text.empty() || utf8::is_continuation(text[0])) return Edge::kBound;
  const char32_t c = first_character(text);
  return binds_to_previous(c) ? Edge::kBound : edge_of(c);
}

Edge edge_after(std::string_view text) {
  const char32_t c = last_character(text);
  return binds_to_next(c) ? Edge::kBound : edge_of(c);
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

#include "text/readings/interjections.h"

#include <utility>

#include "text/readings/usual_path.h"

namespace verbeam::text {
namespace {

bool is_inner(const Token& token) { return token.alphanumeric() || token.one_of("-'"); }

// Whether the token goes on with the word before it: "uh-huh" is one word.
bool continues_word(const Tokens& tokens, int at) {
  return tokens[at].tight && is_inner(tokens[at]) && is_inner(tokens[at - 1]);
}

}  // namespace

// Only a capital that no sentence needs makes one: "the ER", "Mr. Ha".
bool InterjectionFilter::is_name(const Tokens& tokens, int at, bool after_word) const {
  if (tokens.caseless() || !tokens[at].capitalized) return false;
  if (words_.contains(tokens[at - 1].folded) || words_.contains(tokens[at + 1].folded))
    return false;
  return tokens[at].upper || after_word;
}

std::string InterjectionFilter::blanked(std::string_view text) const {
  UsualPath path(normalizer_, text);
  const Tokens& tokens = path.tokens();
  std::string result;
  const char* copied = text.data();
  bool worded = false;
  while (const Span* span = path.next()) {
    const int at = span->begin;
    const bool after_word = std::exchange(worded, span->kind != Kind::kPunct);
    if (span->use == Span::kRewritten || !tokens[at].word() || continues_word(tokens, at)) continue;
    int end = at + 1;
    while (continues_word(tokens, end)) ++end;
    if (!words_.contains(tokens.folded(at, end)) || is_name(tokens, at, after_word) ||
        normalizer_.says_an_amount(tokens, at)) {
      continue;
    }
    // The marks of "um…" would be left as a word.
    while (tokens[end].tight && tokens[end].type == Token::kPunctuation && !tokens[end].ascii)
      ++end;
    const std::string_view word = tokens.text(at, end);
    result.append(copied, word.data()) += ';';
    copied = word.data() + word.size();
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace verbeam::text

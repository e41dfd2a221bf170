#include "scorer/spoken_language.h"

#include <algorithm>

#include "base/unicode.h"
#include "base/utf8.h"
#include "lexicon/token_lm.h"

namespace verbeam {
namespace {

constexpr size_t kSample = 200;

// Whether most of the words are among the language's ordinary ones.
bool are_words_of(const text::Language& language, std::span<const std::string_view> words) {
  const auto is_ordinary = [&](auto word) { return language.rank_of(unicode::lower(word)) > 0; };
  return 2 * static_cast<size_t>(std::ranges::count_if(words, is_ordinary)) > words.size();
}

// Pieces of many languages, or with a few accents, still hold English words whole.
bool spell_english(const Lexicon& lexicon) {
  const auto is_foreign = [](char32_t c) { return c > 0x7f && unicode::is_letter(c); };
  bool foreign = false, has_the = false, has_with = false;
  for (const Token& token : std::span(lexicon.view().tokens, lexicon.view().token_count)) {
    const std::string key = unicode::lower(lexicon.bytes(token.key));
    foreign |= std::ranges::any_of(utf8::decode(key), is_foreign);
    has_the |= key == "the";
    has_with |= key == "with";
  }
  return !foreign || (has_the && has_with);
}

}  // namespace

const text::Language* spoken_language(const Lexicon& lexicon) {
  const text::Language* english = text::find_language("en");
  const bool is_english = lexicon.lm() && !lexicon.lm_scores_tokens()
                              ? are_words_of(*english, commonest_words(*lexicon.lm(), kSample))
                              : spell_english(lexicon);
  return is_english ? english : nullptr;
}

}  // namespace verbeam

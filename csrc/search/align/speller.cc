#include "search/align/speller.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::align {

namespace {

// What one text has and another of the same words lacks: soft hyphens, joiners, marks of direction,
// the vowel points of Hebrew and Arabic, and pictures such as "♪".
constexpr std::pair<char32_t, char32_t> kOptionalSigns[] = {
    {0x00AD, 0x00AD}, {0x0591, 0x05C7}, {0x061C, 0x061C}, {0x0640, 0x0640},  {0x064B, 0x065F},
    {0x0670, 0x0670}, {0x200B, 0x200F}, {0x202A, 0x202E}, {0x2060, 0x2069},  {0x2500, 0x27BF},
    {0x2B00, 0x2BFF}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}, {0x1F000, 0x1FAFF}};

bool is_mark(char32_t c) {
  return unicode::is_punctuation(c) || unicode::is_space(c) ||
         std::ranges::any_of(kOptionalSigns,
                             [c](auto range) { return range.first <= c && c <= range.second; });
}

std::string lower_without_marks(std::string_view text) {
  std::string letters;
  while (!text.empty()) {
    char32_t c = utf8::pop(text);
    if (c == U'’') c = '\'';
    if (c == '\'' || !is_mark(c)) utf8::append(letters, unicode::to_lower(c));
  }
  return letters;
}

}  // namespace

// Capitals make "ß" one with "ss", "ς" with "σ", and "ı" with "i".
std::string folded(std::string_view text) {
  if (std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; }))
    return lower_without_marks(text);
  return lower_without_marks(unicode::composed(unicode::unaccented(unicode::upper(text))));
}

Speller::Speller(const SearchTables& tables)
    : tables_(tables),
      words_run_on_(tables.lexicon()->view().words_end_anywhere || !tables.lexicon()->spaced()),
      parts_at_apostrophes_(tables.lexicon()->joins_clitics()) {
  const Lexicon& lexicon = *tables.lexicon();
  std::unordered_map<std::string, uint32_t> firsts;
  tokens_.resize(lexicon.view().token_count);
  for (uint32_t id = lexicon.view().token_count; id-- > 0;) {
    const Token& token = lexicon.view().tokens[id];
    FoldedToken& own = tokens_[id];
    if (id == blank()) continue;
    own.letters = folded(lexicon.bytes(token.text));
    own.starts_word = token.starts_word && lexicon.spaced();
    if (own.letters.empty() && !own.starts_word) continue;
    const auto [first, fresh] = firsts.try_emplace((own.starts_word ? " " : "") + own.letters, id);
    if (!fresh) own.next_alike = std::exchange(first->second, id);
  }
  std::vector<TrieKey> keys;
  for (const auto& [key, token] : firsts) keys.push_back({key, token, 0});
  trie_ = build_trie(std::move(keys));
  for (int byte = 0; byte < 256; ++byte) {
    const std::string letter(1, static_cast<char>(byte));
    is_token_[byte] = firsts.contains(letter) &&
                      (words_run_on_ || firsts.contains(" ") || firsts.contains(" " + letter));
  }
}

bool Speller::is_regular(std::string_view letters) const {
  return std::ranges::all_of(letters, [&](uint8_t byte) { return is_token_[byte]; }) &&
         tables_.irregular_keys(letters).empty();
}

bool Speller::can_spell(std::string_view letters) const {
  std::string reached(letters.size() + 1, false);
  reached[0] = true;
  for (size_t at = 0; at < letters.size(); ++at) {
    if (!reached[at]) continue;
    const auto reach = [&](uint32_t, size_t length) { reached[at + length] = true; };
    for_each_token(letters.substr(at), false, reach);
    if (at == 0 || parts_at_apostrophes_) for_each_token(letters.substr(at), true, reach);
  }
  return reached.back();
}

std::vector<std::string> Speller::spellings(std::string_view word) const {
  const std::string composed = lower_without_marks(unicode::composed(word));
  std::string_view bare = composed;
  // These are quotation marks.
  while (bare.starts_with('\'')) bare.remove_prefix(1);
  while (bare.ends_with('\'')) bare.remove_suffix(1);
  if (bare.empty()) return {};

  std::vector<std::string> found;
  for (const std::string& key : tables_.irregular_keys(bare)) found.push_back(folded(key));
  std::erase(found, "");
  std::string letters = folded(bare);
  if (!can_spell(letters)) std::erase(letters, '\'');
  if (!letters.empty() && can_spell(letters)) found.push_back(std::move(letters));
  return found;
}

}  // namespace verbeam::align

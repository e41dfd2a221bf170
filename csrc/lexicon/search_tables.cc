#include "lexicon/search_tables.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/unspaced.h"
#include "base/utf8.h"
#include "lexicon/token_lm.h"

namespace verbeam {
namespace {

using Texts = std::vector<std::string_view>;

constexpr size_t kSample = 500;
// In a model of punctuated text, more than this share of the common words hold a mark.
constexpr double kPunctuated = 0.03;
constexpr double kLeastSpellable = 0.2;

Texts texts_of(const TokenSet& tokens) {
  Texts texts;
  for (const Piece& piece : tokens.pieces) texts.push_back(piece.text);
  return texts;
}

bool any_holds(const Texts& texts, std::string_view part) {
  return std::ranges::any_of(texts, [&](auto text) { return text.find(part) != text.npos; });
}

bool is_mostly_unspaced(const Texts& texts) {
  const auto unspaced = [](auto text) { return first_script(text) != Script::kSpaced; };
  const auto written = std::ranges::count_if(texts, [](auto text) { return !text.empty(); });
  return 2 * std::ranges::count_if(texts, unspaced) > written;
}

// Such a tokenizer has pieces that start a word with a character, and none that holds two.
bool parts_at_han(const TokenSet& tokens) {
  bool marked = false;
  for (const Piece& piece : tokens.pieces) {
    if (first_script(piece.text) != Script::kHan) continue;
    if (last_script(piece.text) == Script::kHan && utf8::decode(piece.text).size() > 1)
      return false;
    marked |= piece.starts_word;
  }
  return marked;
}

// Whether words are spelled in sounds, with a separator that is only an optional silence.
bool is_phonetic(const TokenSet& tokens, const Spellings& lexicon) {
  const auto starts_word = [&](uint32_t token) { return tokens.pieces[token].starts_word; };
  if (std::ranges::any_of(lexicon.used_tokens(), starts_word)) return false;
  size_t sampled = 0, in_own_letters = 0;
  for (size_t at = 0; at < lexicon.size(); at += 1 + lexicon.size() / kSample, ++sampled) {
    std::string written;
    for (const uint32_t token : lexicon.tokens(at)) written += tokens.pieces[token].text;
    in_own_letters += unicode::lower(written) == unicode::lower(lexicon.word(at));
  }
  return 2 * in_own_letters < sampled;
}

KeyStyle style_of_lexicon(const TokenSet& tokens, const Spellings& lexicon) {
  Texts used;
  for (const uint32_t token : lexicon.used_tokens()) used.push_back(tokens.pieces[token].text);
  return {case_of(used), marks_in(used)};
}

struct LmStyle {
  KeyStyle style;
  Case respelling;  // that the LM's words must first be put in; kMixed leaves them as they are
};

LmStyle style_of_lm(const Texts& token_texts, const Texts& sample) {
  const auto has_mark = [](auto word) { return !marks_in({&word, 1}).empty(); };
  const bool punctuated = std::ranges::count_if(sample, has_mark) > kPunctuated * sample.size();
  const Case lm_case = case_of(sample);
  // Tokens of both cases are folded, so that any word may start a sentence.
  const Case token_case = case_of(token_texts) == Case::kUpper ? Case::kUpper : Case::kLower;
  // The LM's own trie keeps "Paris" from tokens that can only write "paris".
  const bool respelled = lm_case == Case::kMixed;
  return {{respelled ? token_case : lm_case, punctuated ? marks_in(sample) : U""},
          respelled ? token_case : Case::kMixed};
}

// Where a model writes marks, a dash parts words as a space does, and an apostrophe that touches no
// letter is a quotation mark.
void free_marks(TokenSpec& token) {
  constexpr std::u32string_view kDashes = U"-‐‑–—";
  if (token.key.find_first_not_of("-'") != token.key.npos) return;
  const bool dash = utf8::decode(token.text).find_first_of(kDashes) != std::u32string::npos;
  if (dash || token.starts_word || utf8::decode(token.text).size() > 1) token.key.clear();
  token.joins = dash && !token.starts_word;
  token.starts_word |= dash;
}

void check_spellable(const Texts& token_texts, const Texts& sample, const KeyStyle& style,
                     std::string_view lm_name) {
  const auto bytes_of = [&](std::string_view text) {
    std::bitset<256> bytes;
    for (const uint8_t byte : style.key(text)) bytes.set(byte);
    return bytes;
  };
  std::bitset<256> alphabet;
  for (const std::string_view text : token_texts) alphabet |= bytes_of(text);
  const size_t spellable =
      std::ranges::count_if(sample, [&](auto word) { return (bytes_of(word) & ~alphabet).none(); });
  if (spellable < kLeastSpellable * sample.size() && 2 * spellable < alphabet.count()) {
    reject("the tokens can spell only ", spellable, " of the ", sample.size(),
           " commonest words of ", lm_name, ", which start with ", examples_of(sample),
           "; is it for another language or model?");
  }
}

}  // namespace

SearchTables::SearchTables(const Sources& sources)
    : scheme_(sources.tokens.scheme),
      parts_at_apostrophes_(scheme_ == Scheme::kWordPiece &&
                            std::ranges::count(sources.tokens.names, "'")),
      parts_at_han_(parts_at_han(sources.tokens)),
      spellings_(sources.lexicon) {
  const TokenSet& tokens = sources.tokens;
  const auto lm_words =
      sources.lm ? token_lm_words(tokens, *sources.lm, sources.lm_name) : std::nullopt;
  const LanguageModel* word_lm = lm_words ? nullptr : sources.lm.get();
  const Texts texts = texts_of(tokens);
  const bool unspaced = is_mostly_unspaced(texts);
  if (word_lm && !(tokens.marks_words || spellings_ || sources.unmarked_words || unspaced)) {
    reject("no token parts the words, which a word language model needs; name it with ",
           "`separator=`, or pass separator=\"\" if the script has none");
  }

  Texts sample;
  Case respelling = Case::kMixed;
  if (spellings_) {
    style_ = style_of_lexicon(tokens, *spellings_);
  } else if (word_lm) {
    sample = commonest_words(*word_lm, kSample);
    std::erase_if(sample, [](auto word) { return word.starts_with('<') || word.starts_with('['); });
    LmStyle found = style_of_lm(texts, sample);
    style_ = std::move(found.style);
    respelling = found.respelling;
  }
  style_.one_sigma =
      style_.letter_case == Case::kLower && any_holds(texts, "Σ") && !any_holds(texts, "ς");
  if (!sample.empty()) check_spellable(texts, sample, style_, sources.lm_name);

  LexiconSpec spec;
  spec.blank = tokens.blank;
  spec.blank_is_guess = tokens.blank_is_guess;
  spec.lm = sources.lm;
  spec.lm_scores_tokens = lm_words.has_value();
  spec.words_end_anywhere = tokens.marks_words ? spellings_ && is_phonetic(tokens, *spellings_)
                                               : word_lm || spellings_ || unspaced;
  // With nothing to tell words by, each token is one, and the text has no spaces.
  spec.spaced = tokens.marks_words || spec.words_end_anywhere;
  spec.joins_clitics = parts_at_apostrophes_;
  spec.cased = case_of(texts) == Case::kMixed;
  // A lexicon, or an LM whose words hold marks, has its own say on those.
  const bool frees_marks = spec.cased && tokens.marks_words && !spellings_ && style_.marks.empty();
  for (size_t index = 0; index < tokens.size(); ++index) {
    const Piece& piece = tokens.pieces[index];
    tokens_.push_back({piece.text, style_.key(piece.text), lm_words ? (*lm_words)[index] : "",
                       piece.starts_word || !spec.spaced, piece.separates()});
    if (frees_marks) free_marks(tokens_.back());
  }
  if (spellings_) {
    spec.words = listed_words(sources.lm.get());
  } else if (word_lm && (respelling != Case::kMixed || style_.one_sigma || parts_at_apostrophes_ ||
                         parts_at_han_)) {
    spec.words = respelled_words(*word_lm, respelling);
  }
  spec.tokens = spellings_ ? tokens_ : std::exchange(tokens_, {});
  lexicon_ = std::make_shared<Lexicon>(std::move(spec));
}

std::vector<WordSpec> SearchTables::listed_words(const LanguageModel* lm) const {
  std::vector<WordSpec> words;
  words.reserve(spellings_->size());
  InterruptPacer pacer;
  for (size_t index = 0; index < spellings_->size(); ++index) {
    pacer.count();
    const std::string_view word = spellings_->word(index);
    words.push_back(
        {std::string(word), key_of(index), lm ? find_in_any_case(*lm, word) : kUnknownWord});
  }
  return words;
}

std::vector<WordSpec> SearchTables::respelled_words(const LanguageModel& lm,
                                                    Case letter_case) const {
  std::vector<WordSpec> words;
  words.reserve(lm.view().word_count);
  for (WordId id = 0; id < lm.view().word_count; ++id) {
    if (lm.is_marker(id)) continue;
    std::string key = style_.with_sigmas(in_case(lm.word(id), letter_case));
    if (std::string apart = parts_at_apostrophes_ || parts_at_han_ ? parted(key) : "";
        !apart.empty()) {
      words.push_back({"", std::move(apart), id});
    }
    words.push_back({"", std::move(key), id});
  }
  return words;
}

std::string SearchTables::key_of(size_t spelling) const {
  std::string key;
  bool parted = false;
  for (const uint32_t id : spellings_->tokens(spelling)) {
    const TokenSpec& token = tokens_.at(id);
    parted |= token.starts_word;
    if (token.key.empty()) continue;
    if (std::exchange(parted, false) && !key.empty()) key += ' ';
    key += token.key;
  }
  return key;
}

std::span<const std::string> SearchTables::irregular_keys(std::string_view word) const {
  if (!spellings_) return {};
  std::call_once(irregular_made_, [this] {
    for (size_t index = 0; index < spellings_->size(); ++index) {
      std::string key = key_of(index);
      if (key == spellings_->word(index)) continue;
      std::string lower = unicode::lower(spellings_->word(index));
      if (unicode::lower(key) == lower) continue;
      std::vector<std::string>& keys = irregular_[std::move(lower)];
      if (std::ranges::find(keys, key) == keys.end()) keys.push_back(std::move(key));
    }
  });
  if (irregular_.empty()) return {};
  const auto found = irregular_.find(unicode::lower(word));
  if (found == irregular_.end()) return {};
  return found->second;
}

std::string SearchTables::parted(std::string_view key) const {
  std::string parted;
  for (std::string_view rest = key; !rest.empty();) {
    const Script last = last_script(parted), next = first_script(rest);
    const bool parts = (parts_at_apostrophes_ && parted.ends_with('\'')) ||
                       (parts_at_han_ && (last == Script::kHan || next == Script::kHan)) ||
                       (last == Script::kSpaced) != (next == Script::kSpaced);
    if (parts && !parted.empty() && parted.back() != ' ' && rest[0] != ' ') parted += ' ';
    utf8::append(parted, utf8::pop(rest));
  }
  return parted.size() == key.size() ? "" : parted;
}

}  // namespace verbeam

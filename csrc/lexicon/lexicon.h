#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/device_copies.h"
#include "lexicon/lexicon_view.h"
#include "lm/language_model.h"

namespace verbeam {

// See Token for the meanings.
struct TokenSpec {
  std::string text, key;
  std::string lm_word;  // empty for none
  bool starts_word = false;
  bool separates = false;
  bool joins = false;  // it starts a word for scoring, yet has no space before it: a hyphen
};

struct WordSpec {
  std::string text;      // empty to keep what the tokens write
  std::string spelling;  // its tokens' keys, with a space for each separator inside it
  WordId lm_word = kUnknownWord;
};

struct LexiconSpec {
  std::vector<TokenSpec> tokens;
  uint32_t blank = 0;
  bool blank_is_guess = false;
  std::optional<std::vector<WordSpec>> words;  // without them, a word LM's own words
  std::shared_ptr<const LanguageModel> lm;
  bool lm_scores_tokens = false;
  bool words_end_anywhere = false;
  bool spaced = true;          // whether the text has a space between words
  bool joins_clitics = false;  // the tokens start a word after an apostrophe, as in "don' t"
  bool cased = false;          // the tokens have both cases, so their capitals mean something
};

// Owns the tables behind a LexiconView, and keeps their LM alive. Immutable.
class Lexicon {
 public:
  explicit Lexicon(LexiconSpec spec);
  Lexicon(const Lexicon&) = delete;

  const LexiconView& view() const { return view_; }
  const LanguageModel* lm() const { return lm_.get(); }
  bool lm_scores_tokens() const { return lm_scores_tokens_; }
  bool blank_is_guess() const { return blank_is_guess_; }
  bool spaced() const { return spaced_; }
  bool joins_clitics() const { return joins_clitics_; }
  bool cased() const { return cased_; }
  bool joins(uint32_t token) const { return token != kNoToken && joins_[token]; }
  bool knows_words() const { return view_.trie.nodes[kRoot].base != 0; }

  std::string_view bytes(ByteSpan span) const { return {bytes_.data() + span.begin, span.size}; }
  // Only with view().entries.
  std::string_view entry_text(uint32_t entry) const { return entry_texts_[entry]; }

  // Whether some tokens' keys make up these words.
  bool can_spell(std::string_view words) const;

  DeviceCopies device_copies;

 private:
  void add_tokens(const std::vector<TokenSpec>& specs);
  void find_edges(Token& token);
  void add_words(std::vector<WordSpec> words);

  std::shared_ptr<const LanguageModel> lm_;
  bool lm_scores_tokens_, blank_is_guess_, spaced_, joins_clitics_, cased_;
  std::vector<Token> tokens_;
  std::vector<bool> joins_;
  std::string bytes_;
  std::vector<TrieNode> token_trie_, word_trie_;
  std::vector<Entry> entries_;
  std::vector<std::string> entry_texts_;
  LexiconView view_;
};

}  // namespace verbeam

#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "lexicon/key_style.h"
#include "lexicon/lexicon.h"
#include "lexicon/spellings.h"
#include "lexicon/token_set.h"

namespace verbeam {

// What a user brings to a decoder. The LM and the lexicon may be null.
struct Sources {
  const TokenSet& tokens;
  std::shared_ptr<const LanguageModel> lm;
  std::string lm_name;  // for messages
  std::shared_ptr<const Spellings> lexicon;
  bool unmarked_words;  // confirms that tokens which mark no words are meant for a word LM
};

// Works out how the sources fit together, and builds the tables that a search reads. Immutable,
// and shared by decoders that differ only in their settings.
class SearchTables {
 public:
  explicit SearchTables(const Sources& sources);

  const std::shared_ptr<const Lexicon>& lexicon() const { return lexicon_; }
  const KeyStyle& style() const { return style_; }
  Scheme scheme() const { return scheme_; }

  // How the user's lexicon spells a word, where that is not by the word's own letters.
  std::span<const std::string> irregular_keys(std::string_view word) const;
  // The key as the model's tokenizer may part it: "don' t", "深 圳", "深圳 nova". Empty if that
  // changes nothing.
  std::string parted(std::string_view key) const;

 private:
  std::vector<WordSpec> listed_words(const LanguageModel* lm) const;
  std::vector<WordSpec> respelled_words(const LanguageModel& lm, Case letter_case) const;
  std::string key_of(size_t spelling) const;

  Scheme scheme_;
  bool parts_at_apostrophes_;
  bool parts_at_han_;  // the tokenizer starts a word at each Chinese character
  KeyStyle style_;
  std::shared_ptr<const Spellings> spellings_;
  std::vector<TokenSpec> tokens_;
  std::shared_ptr<const Lexicon> lexicon_;
  // Only boosting needs these.
  mutable std::once_flag irregular_made_;
  mutable std::unordered_map<std::string, std::vector<std::string>> irregular_;
};

}  // namespace verbeam

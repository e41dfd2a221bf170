#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/trie.h"
#include "lexicon/search_tables.h"

namespace verbeam::align {

// The text in lower case, without accents, white space or any mark but the apostrophe.
std::string folded(std::string_view text);

// A model's tokens by their folded letters, so that case, accents and marks play no part.
class Speller {
 public:
  explicit Speller(const SearchTables& tables);

  uint32_t blank() const { return tables_.lexicon()->view().blank; }
  std::string_view letters(uint32_t token) const { return tokens_[token].letters; }
  bool starts_word(uint32_t token) const { return tokens_[token].starts_word; }
  bool separates(uint32_t token) const { return starts_word(token) && letters(token).empty(); }
  // Whether one word may follow another with no token to part them.
  bool words_run_on() const { return words_run_on_; }
  bool parts_at_apostrophes() const { return parts_at_apostrophes_; }

  // Whether these letters are spelled as they stand, which is the usual case and quick to tell.
  bool is_regular(std::string_view letters) const;
  // The letters by which the tokens spell a word: its own, or a lexicon's.
  std::vector<std::string> spellings(std::string_view word) const;

  // Calls visit(token, length) for each token that spells a start of `letters`.
  template <class Visit>
  void for_each_token(std::string_view letters, bool starting_word, Visit visit) const {
    const TrieView trie = view_of(trie_);
    NodeId node = starting_word ? trie.child(kRoot, ' ') : kRoot;
    for (size_t length = 0; node != kNoNode; node = trie.child(node, letters[length++])) {
      for (uint32_t token = trie.nodes[node].value; token != kNoValue;) {
        visit(token, length);
        token = tokens_[token].next_alike;
      }
      if (length == letters.size()) break;
    }
  }

 private:
  struct FoldedToken {
    std::string letters;
    bool starts_word;
    uint32_t next_alike = kNoValue;  // such as "The" after "the"
  };

  bool can_spell(std::string_view letters) const;

  const SearchTables& tables_;
  std::vector<FoldedToken> tokens_;
  std::vector<TrieNode> trie_;
  bool words_run_on_, parts_at_apostrophes_;
  bool is_token_[256] = {};  // the bytes that are a token alone, anywhere in a word
};

}  // namespace verbeam::align

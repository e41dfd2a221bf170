#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/device_copies.h"
#include "base/trie.h"
#include "biasing/boost_view.h"
#include "biasing/rarity.h"
#include "lexicon/lexicon.h"
#include "lexicon/word_scores.h"

namespace verbeam {

// One spoken form of a phrase. `key` holds its words as tokens' keys spell them, parted by single
// spaces. An empty `text` keeps what the tokens write.
struct PhraseSpec {
  std::string_view text, key;
  float weight;
};

// A compiled list of phrases, for one scorer's lexicon and weights. Immutable.
class Boost {
 public:
  Boost(const Lexicon& lexicon, const WordScores& scores, float token_margin, const Rarity& rarity,
        std::span<const PhraseSpec> specs);
  Boost(const Boost&) = delete;

  const BoostView& view() const { return view_; }
  // The caller's spelling of a BoostNode's phrase.
  std::string_view text(uint32_t phrase) const { return texts_[phrase]; }
  // The specs that the tokens cannot spell, which were left out.
  const std::vector<uint32_t>& unspellable() const { return unspellable_; }

  DeviceCopies device_copies;

 private:
  void add_phrase(const WordScores& scores, const PhraseSpec& spec, Score bonus);
  void link_fallbacks(std::span<const TrieKey> keys);

  std::vector<TrieNode> trie_;
  std::vector<BoostNode> nodes_;
  std::vector<BoostPhrase> phrases_;
  std::vector<Score> reliefs_;
  std::vector<std::string> texts_;
  std::vector<uint32_t> unspellable_;
  BoostView view_;
};

}  // namespace verbeam

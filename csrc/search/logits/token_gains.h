// Boosting for a search that is not ours, and only lets us add to the scores of its next tokens.
//
// A greedy search never takes a token back, so a phrase must be credited before it is whole. Each
// token gains what it earns by the scorer, plus the change in that credit. Over a text the credits
// cancel, so a beam search ranks its texts by the scorer alone.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "biasing/boost.h"
#include "biasing/gain.h"
#include "biasing/phrase_file.h"
#include "lexicon/token_set.h"

namespace verbeam::logits {

// The tokens of a model that writes text one token at a time.
class Vocabulary {
 public:
  // A text starts after the last of the `special` tokens, so that a prompt is no part of it.
  Vocabulary(const TokenSet& tokens, std::span<const int64_t> special);

  // What writes nothing, as a timestamp or an id past the tokens does, only parts words.
  const Piece& piece(int64_t token) const;
  bool is_special(int64_t token) const;

 private:
  std::vector<Piece> pieces_;
  std::vector<bool> special_;
};

// A list of phrases for one vocabulary. Immutable, and it keeps nothing between steps.
class TokenGains {
 public:
  // The model does the writing, so the phrases' spoken forms play no part.
  TokenGains(std::shared_ptr<const Vocabulary> vocabulary, std::span<const Phrase> phrases);

  // Sets the gain of each candidate after `history`, in nats, and returns that of all other tokens.
  // The model's best candidate comes first.
  float fill(std::span<const int64_t> history, std::span<const int64_t> candidates,
             std::span<float> gains) const;

 private:
  class Text;

  // For a match that has reached a node with its word's first token, and with a later one.
  struct Credit {
    Score opening = 0, inside = 0;
  };

  void add_credits(const PhraseSpec& spec, const Gains& gains, const Rarity& rarity);

  std::shared_ptr<const Vocabulary> vocabulary_;
  std::shared_ptr<const Boost> boost_;
  std::vector<Credit> credits_;  // by the boost's nodes
};

}  // namespace verbeam::logits

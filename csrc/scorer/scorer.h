#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "biasing/boost.h"
#include "scorer/scorer_view.h"
#include "text/language.h"

namespace verbeam {

// In nats. docs/decoding.md gives the meanings.
struct ScorerWeights {
  float lm_weight = 0, word_score = 0, unk_score = 0, sil_score = 0;
  bool open_vocabulary = true;
  float token_margin = 0;  // how far below the best token the search looks without a boost
};

// Owns what advance() reads, apart from the boost lists that it compiles. Immutable.
class Scorer {
 public:
  Scorer(std::shared_ptr<const Lexicon> lexicon, const ScorerWeights& weights);

  // A boost must be this scorer's own, and outlast the view.
  ScorerView view(const Boost* boost = nullptr) const {
    return {scores_, boost ? boost->view() : BoostView{}};
  }
  const Lexicon& lexicon() const { return *lexicon_; }
  float token_margin() const { return token_margin_; }
  // Unique for the life of the process, so that a thread can cache look-ups across calls.
  uint64_t identity() const { return identity_; }

  // See spoken_language(). Only boosting needs it, so it is worked out on first use.
  const text::Language* language() const;
  Rarity rarity() const;
  // BoostList makes the specs from a user's phrases.
  std::shared_ptr<Boost> compile_boost(std::span<const PhraseSpec> phrases) const;

 private:
  std::shared_ptr<const Lexicon> lexicon_;
  WordScores scores_;
  float token_margin_;
  uint64_t identity_;
  mutable std::once_flag language_found_;
  mutable const text::Language* language_ = nullptr;
};

}  // namespace verbeam

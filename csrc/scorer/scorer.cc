#include "scorer/scorer.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/error.h"
#include "scorer/spoken_language.h"

namespace verbeam {
namespace {

// Spelling an unknown word is not free, or one would swallow its neighbours.
constexpr float kUnknownLog10PerByte = -0.8f;

// The more words an LM has, the less likely it is to lack several in a row.
float run_log10(const LmView& lm) {
  constexpr float kTinyVocabulary = 300, kPerDecade = -3, kLeast = -7;
  const float decades = std::log10(static_cast<float>(lm.word_count) / kTinyVocabulary);
  return std::clamp(kPerDecade * decades, kLeast, 0.0f);
}

WordScores word_scores(const Lexicon& lexicon, const ScorerWeights& weights) {
  WordScores scores{};
  scores.lexicon = lexicon.view();
  if (lexicon.lm()) scores.lm = lexicon.lm()->view();
  scores.lm_scores_tokens = lexicon.lm_scores_tokens();
  scores.closed = !weights.open_vocabulary;
  scores.lm_weight = weights.lm_weight;
  scores.separator_score = to_score(weights.sil_score);
  (scores.lm_scores_tokens ? scores.token_score : scores.word_score) = to_score(weights.word_score);
  scores.unknown_score = scores.word_score;
  if (lexicon.knows_words()) {
    scores.unknown_score = scores.closed ? -kDropCost : to_score(weights.unk_score);
    scores.unknown_byte = scores.weigh(kUnknownLog10PerByte);
  } else if (scores.closed) {
    reject("open_vocabulary=False needs a lexicon or a word language model");
  }
  scores.unknown_estimate = scores.unknown_score;
  if (scores.lm.order) {
    const float log10 = usable_unigram(scores.lm, kUnknownWord);
    scores.unknown_lift = log10 - scores.lm.unigrams[kUnknownWord].probability;
    if (!scores.lm_scores_tokens) scores.unknown_estimate += scores.weigh(log10);
    scores.allows_runs =
        !scores.lm_scores_tokens && !scores.closed && !scores.lexicon.words_end_anywhere;
    scores.run_score = scores.weigh(run_log10(scores.lm));
  }
  return scores;
}

}  // namespace

Scorer::Scorer(std::shared_ptr<const Lexicon> lexicon, const ScorerWeights& weights)
    : lexicon_(std::move(lexicon)),
      scores_(word_scores(*lexicon_, weights)),
      token_margin_(std::min(weights.token_margin, kWidestMargin)) {
  static std::atomic<uint64_t> scorers{0};
  identity_ = ++scorers;
}

const text::Language* Scorer::language() const {
  std::call_once(language_found_, [this] { language_ = spoken_language(*lexicon_); });
  return language_;
}

Rarity Scorer::rarity() const {
  const text::Language* spoken = language();
  if (!spoken) return {*lexicon_, nullptr};
  return {*lexicon_, [spoken](std::string_view word) { return spoken->rank_of(word); }};
}

std::shared_ptr<Boost> Scorer::compile_boost(std::span<const PhraseSpec> phrases) const {
  return std::make_shared<Boost>(*lexicon_, scores_, token_margin_, rarity(), phrases);
}

}  // namespace verbeam

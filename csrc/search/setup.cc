#include "search/setup.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "search/moves.h"

namespace verbeam {
namespace {

// About the most that a word LM makes up for. Sums and closed vocabularies need the weak paths too.
float detour_margin(const ScorerView& scorer, const Settings& settings) {
  const bool word_lm = scorer.lm.order && !scorer.lm_scores_tokens;
  if (!settings.default_thresholds || !word_lm || scorer.closed || settings.log_add)
    return kWidestMargin;
  return 1.5f + 2.5f * settings.lm_weight + std::abs(settings.word_score - settings.unk_score) +
         std::abs(settings.sil_score);
}

}  // namespace

ScorerWeights weights_of(const Settings& settings) {
  return {.lm_weight = settings.lm_weight,
          .word_score = settings.word_score,
          .unk_score = settings.unk_score,
          .sil_score = settings.sil_score,
          .open_vocabulary = settings.open_vocabulary,
          .token_margin = settings.token_threshold};
}

Rules rules_for(const Scorer& scorer, const Settings& settings) {
  return {scorer.view(),
          settings.log_add,
          settings.log_add ? Merging::kRecentText : Merging::kFuture,
          settings.beam_size,
          settings.beam_size_token,
          scorer.token_margin(),
          to_score(std::min(settings.beam_threshold, kWidestMargin)),
          to_score(detour_margin(scorer.view(), settings))};
}

Setup setup_for(const Scorer& scorer, const Rules& rules, const Boost* boost, size_t nbest) {
  constexpr size_t kMaxNbest = 10'000;
  if (nbest < 1 || nbest > kMaxNbest) reject("nbest must be from 1 to ", kMaxNbest);
  Setup setup{rules, &scorer.lexicon(), boost && boost->view().active() ? boost : nullptr};
  if (setup.boost) setup.rules.boost = boost->view();
  if (nbest > 1) {
    setup.rules.merging = Merging::kWholeText;
    setup.rules.beam_size += kHypothesesPerText * static_cast<uint32_t>(nbest);
  }
  return setup;
}

}  // namespace verbeam

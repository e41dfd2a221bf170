#pragma once

#include <algorithm>
#include <cmath>

#include "search/rules.h"

namespace verbeam {

// What the search knows about one word.
struct Evidence {
  Score weakest_token;  // the lowest of its tokens' peak margins
  Score word_margin;    // over the best other word that ended with it
  float log10;          // from a word LM
  bool unknown;
};

// Round weights, not fitted ones. The LM's is small because a rare word in another domain is
// still often right.
inline float log_odds(const Rules& rules, const Evidence& evidence) {
  const auto nats = [](Score score) { return static_cast<float>(to_nats(score)); };
  const bool word_lm = rules.lm.order && !rules.lm_scores_tokens;
  const float token = std::clamp(nats(evidence.weakest_token), -6.0f, 6.0f);
  const float lm = word_lm ? std::max(evidence.log10, -7.0f) + 3 : 0;
  return 0.6f * token + 0.2f * nats(evidence.word_margin) + 0.2f * lm - evidence.unknown;
}

}  // namespace verbeam

#include "search/ctc/nbest.h"

#include <algorithm>
#include <cmath>

#include "search/lattice.h"

namespace verbeam {
namespace {

// By how much the token margin must grow for the missing texts. The cost grows exponentially with
// it, as the number of texts within it does. So the step is short when few are missing, until the
// margin is so wide that there may be no more.
float growth_for(const Settings& settings, std::span<const Transcript> found, size_t nbest,
                 float margin, bool word_lm) {
  const auto folds = [&](size_t have) {
    return std::log(static_cast<float>(nbest + 1) / static_cast<float>(have));
  };
  // Other words cost a word LM so much that short steps would only add searches.
  constexpr float kFirstGrowth = 1.85f, kGrowthPerFold = 0.3f, kFewestFolds = 0.5f, kFarWider = 4;
  if (word_lm && margin == settings.token_threshold) {
    return kFirstGrowth + kGrowthPerFold * folds(found.size());
  }
  if (margin > kFarWider * settings.token_threshold) return 2;
  const size_t within = std::ranges::count_if(
      found, [&](const Transcript& one) { return found.front().score - one.score <= margin; });
  return 1 + std::min(kGrowthPerFold * std::max(folds(within), kFewestFolds), 1.0f);
}

}  // namespace

// With a word LM and an open vocabulary, most of the cost lies in hypotheses that lag far behind,
// and most of the texts that are missed have a weak token. So the token margin gets some to spare,
// and the beam's is hardly wider.
bool widen_margins(const Settings& settings, std::span<const Transcript> found, size_t nbest,
                   Rules& rules) {
  if (!settings.default_thresholds || rules.token_margin >= kWidestMargin) return false;
  const bool word_lm = rules.detour_margin < to_score(kWidestMargin) && !rules.boost.active();
  const float least_spare = word_lm ? settings.token_threshold / 10 : 0;
  const float spare = word_lm ? settings.token_threshold / 3 : 1;
  const float lead = word_lm ? least_spare : settings.beam_threshold - settings.token_threshold;

  const auto spread = static_cast<float>(found.front().score - found.back().score);
  if (found.size() == nbest && spread + least_spare <= rules.token_margin) return false;
  float margin = rules.token_margin;
  margin *= growth_for(settings, found, nbest, margin, word_lm);
  if (found.size() == nbest) margin = std::min(margin, spread + spare);
  const auto raise = [](Score& limit, float nats) {
    limit = std::max(limit, to_score(std::min(nats, kWidestMargin)));
  };
  rules.token_margin = std::min(margin, kWidestMargin);
  raise(rules.detour_margin, margin - least_spare);
  raise(rules.beam_margin, margin + lead);
  return true;
}

std::vector<Transcript> texts_in_lattice(const Settings& settings, const Setup& setup,
                                         const Beam& beam, size_t nbest) {
  Alternatives paths(setup, beam);
  paths.reach(nbest);
  std::vector<Transcript> scores(paths.size());
  for (size_t at = 0; at < scores.size(); ++at) scores[at].score = to_nats(paths.score(at));
  if (Rules wider = setup.rules; widen_margins(settings, scores, nbest, wider)) return scores;

  thread_local std::vector<Step> path;
  Ranking ranking(setup, nbest);
  for (size_t at = 0; at < most_paths(setup.rules) && !ranking.full() && paths.reach(at + 1);
       ++at) {
    const int64_t score = beam.offset + paths.score(at);
    if (!ranking.wants(score)) break;
    paths.trace(at, path);
    ranking.add(path, score);
  }
  return ranking.take();
}

}  // namespace verbeam

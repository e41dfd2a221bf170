#include "search/ctc/forced.h"

#include <numeric>

#include "search/finish.h"

namespace verbeam {

// Searches frames that allow these tokens alone, at no cost.
double language_score(const Decoder& decoder, const Boost* boost,
                      std::span<const TimedToken> tokens) {
  Setup setup = decoder.setup(boost, 1);
  // There is one alignment, so there is nothing to sum.
  setup.rules.log_add = false;
  setup.rules.merging = Merging::kFuture;
  std::vector<Survivor> path;
  path.reserve(2 * tokens.size());
  for (const TimedToken& next : tokens) {
    if (!path.empty() && path.back().token == next.token) {
      path.push_back({0, setup.rules.lexicon.blank});
    }
    path.push_back({0, next.token});
  }
  std::vector<uint32_t> ends(path.size());
  std::iota(ends.begin(), ends.end(), 1);
  Beam beam;
  beam.steps.reserve(tokens.size() + 1);
  beam.start(setup.rules);
  decoder.search(setup.rules, {path.data(), ends.data(), path.size()}, beam);
  return finish(setup, beam, 1).front().score;
}

}  // namespace verbeam

#include "search/transducer/decoder.h"

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "search/finish.h"

namespace verbeam::transducer {
namespace {

// A transducer is surer of its own spelling than a CTC model is, so a phrase reaches further.
constexpr float kFurtherReach = 3;
// A second search would call the model again, so n-best takes wide margins from the start.
constexpr float kNbestMargin = 15;

}  // namespace

Plan Decoder::plan(const Model& model, const Boost* boost, size_t nbest) const {
  Rules usual = rules_for(*scorer_, settings_);
  if (model.facts.blank != usual.lexicon.blank) {
    reject("the model's blank is token ", model.facts.blank, ", but the decoder's is ",
           usual.lexicon.blank, "; check the tokens and `blank=`");
  }
  if (usual.log_add) reject("a transducer's search follows the best path, so it has no log_add");
  Setup setup = setup_for(*scorer_, usual, boost, nbest);
  Rules& rules = setup.rules;
  if (setup.boost) rules.boost.token_margin += kFurtherReach;
  const bool scores_text = rules.lm.order || scorer_->lexicon().knows_words() || rules.word_score ||
                           rules.separator_score;
  const bool margins_are_defaults = settings_.default_thresholds;
  // Each hypothesis costs calls of the model, and one that lags seldom catches up.
  if (margins_are_defaults) rules.beam_margin /= 2;
  const Score margin_of_last = rules.beam_margin;
  if (margins_are_defaults && nbest > 1) {
    rules.token_margin = std::max(rules.token_margin, kNbestMargin);
    rules.beam_margin = std::max(rules.beam_margin, to_score(kNbestMargin));
  }
  // Where nothing can lead away from the greedy path, no other need be followed.
  if (nbest == 1 && !setup.boost && (!scores_text || rules.beam_size == 1)) rules.max_tokens = 1;
  return {setup, nbest, margin_of_last};
}

std::vector<Transcript> Decoder::decode(const Model& model, const Utterance& utterance,
                                        size_t nbest) const {
  return std::move(decode(model, {&utterance, 1}, nbest, false).front());
}

std::vector<std::vector<Transcript>> Decoder::decode_batch(const Model& model,
                                                           std::span<const Utterance> utterances,
                                                           size_t nbest) const {
  return decode(model, utterances, nbest, true);
}

std::vector<std::vector<Transcript>> Decoder::decode(const Model& model,
                                                     std::span<const Utterance> utterances,
                                                     size_t nbest, bool names_items) const {
  std::deque<Plan> plans;
  std::deque<Search> searches;
  std::vector<Task> tasks;
  for (const Utterance& utterance : utterances) {
    const Plan& own = plans.emplace_back(plan(model, utterance.boost, nbest));
    tasks.push_back({&searches.emplace_back(own, model.facts), utterance.encoded, true});
  }
  run_rounds(model, tasks, settings_.threads, names_items);
  std::vector<std::vector<Transcript>> found;
  for (Search& search : searches) found.push_back(finish(search.plan(), search.beam(), nbest));
  return found;
}

}  // namespace verbeam::transducer

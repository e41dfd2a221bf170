#include "search/decoder.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "base/thread_pool.h"
#include "biasing/spoken_language.h"
#include "search/expand.h"
#include "search/finish.h"
#include "search/search_cpu.h"

namespace verbeam {
namespace {

constexpr size_t kMaxNbest = 10'000;
// Spelling an unknown word is not free, or one would swallow its neighbours.
constexpr float kUnknownLog10PerByte = -0.8f;
// Less work than this is done before another thread wakes.
constexpr size_t kFramesPerThread = 200;

// The more words an LM has, the less likely it is to lack several in a row.
float run_log10(const LmView& lm) {
  constexpr float kTinyVocabulary = 300, kPerDecade = -3, kLeast = -7;
  const float decades = std::log10(static_cast<float>(lm.word_count) / kTinyVocabulary);
  return std::clamp(kPerDecade * decades, kLeast, 0.0f);
}

Rules make_rules(const Lexicon& lexicon, const Settings& settings) {
  Rules rules{};
  rules.lexicon = lexicon.view();
  if (lexicon.lm()) rules.lm = lexicon.lm()->view();
  rules.lm_scores_tokens = lexicon.lm_scores_tokens();
  rules.closed = !settings.open_vocabulary;
  rules.log_add = settings.log_add;
  rules.merging = settings.log_add ? Merging::kRecentText : Merging::kFuture;
  rules.beam_size = settings.beam_size;
  rules.max_tokens = settings.beam_size_token;
  rules.token_margin = std::min(settings.token_threshold, kWidestMargin);
  rules.beam_margin = to_score(std::min(settings.beam_threshold, kWidestMargin));
  rules.lm_weight = settings.lm_weight;
  rules.separator_score = to_score(settings.sil_score);
  (rules.lm_scores_tokens ? rules.token_score : rules.word_score) = to_score(settings.word_score);
  rules.unknown_score = rules.word_score;
  if (lexicon.knows_words()) {
    rules.unknown_score = rules.closed ? -kDropCost : to_score(settings.unk_score);
    rules.unknown_byte = rules.weigh(kUnknownLog10PerByte);
  } else if (rules.closed) {
    reject("open_vocabulary=False needs a lexicon or a word language model");
  }
  rules.unknown_estimate = rules.unknown_score;
  if (rules.lm.order) {
    const float log10 = usable_unigram(rules.lm, kUnknownWord);
    rules.unknown_lift = log10 - rules.lm.unigrams[kUnknownWord].probability;
    if (!rules.lm_scores_tokens) rules.unknown_estimate += rules.weigh(log10);
    rules.allows_runs =
        !rules.lm_scores_tokens && !rules.closed && !rules.lexicon.words_end_anywhere;
    rules.run_score = rules.weigh(run_log10(rules.lm));
  }
  return rules;
}

}  // namespace

Decoder::Decoder(std::shared_ptr<const Lexicon> lexicon, const Settings& settings)
    : lexicon_(std::move(lexicon)), settings_(settings), rules_(make_rules(*lexicon_, settings)) {
  static std::atomic<uint64_t> decoders{0};
  identity_ = ++decoders;
  if (settings.backend == Backend::kCuda) cuda::Device::require(settings.platform);
}

const text::Language* Decoder::language() const {
  std::call_once(language_found_, [this] { language_ = spoken_language(*lexicon_); });
  return language_;
}

std::shared_ptr<Boost> Decoder::compile_boost(std::span<const PhraseSpec> phrases) const {
  return std::make_shared<Boost>(*lexicon_, rules_, Rarity(*lexicon_, language()), phrases);
}

Setup Decoder::setup(const Boost* boost, size_t nbest) const {
  if (nbest < 1 || nbest > kMaxNbest) reject("nbest must be from 1 to ", kMaxNbest);
  Setup setup{rules_, lexicon_.get(), boost && boost->view().active() ? boost : nullptr};
  if (setup.boost) setup.rules.boost = boost->view();
  if (nbest > 1) {
    setup.rules.merging = Merging::kWholeText;
    setup.rules.beam_size += kHypothesesPerText * static_cast<uint32_t>(nbest);
  }
  return setup;
}

void Decoder::check_shape(const Emissions& emissions, const Beam& beam) const {
  const size_t expected = rules_.lexicon.token_count;
  if (emissions.tokens != expected) {
    const char* hint = emissions.frames == expected || emissions.frames + 1 == expected
                           ? "; they look transposed"
                           : "; check the tokens and `blank=`";
    reject("emissions are laid out as [frames, tokens] and need ", expected, " columns (",
           expected - 1, " tokens and the blank), but their shape is [", emissions.frames, ", ",
           emissions.tokens, "]", hint);
  }
  if (beam.frames + emissions.frames > kMaxFrames) {
    reject("an utterance or a stream holds at most ", kMaxFrames, " frames");
  }
}

void Decoder::search(const Rules& rules, const PrunedView& pruned, Beam& beam) const {
  search_cpu(rules, identity_, pruned, beam);
}

bool Decoder::widen(std::span<const Transcript> found, size_t nbest, Rules& rules) const {
  if (nbest == 1 || !settings_.widen_for_nbest || rules.token_margin >= kWidestMargin) return false;
  const auto spread = static_cast<float>(found.front().score - found.back().score);
  if (found.size() == nbest && spread <= rules.token_margin) return false;
  const float wider = 2 * rules.token_margin;
  const float margin = found.size() == nbest ? std::min(spread + 1, wider) : wider;
  const float beam_margin = settings_.beam_threshold + margin - settings_.token_threshold;
  rules.token_margin = std::min(margin, kWidestMargin);
  rules.beam_margin = to_score(std::min(beam_margin, kWidestMargin));
  return true;
}

int Decoder::threads_for(size_t frames) const {
  return static_cast<int>(std::min<size_t>(settings_.threads, 1 + frames / kFramesPerThread));
}

std::vector<Transcript> Decoder::decode(const Request& request, size_t nbest) const {
  if (!uses_device(request.emissions)) return decode_on_host(request, nbest);
  check_shape(request.emissions, {});
  Found found = decode_with_device({device_for(request.emissions), {&request, 1}, nbest, false});
  found[0][0].blank_check.verify();
  return std::move(found[0]);
}

std::vector<Transcript> Decoder::decode_on_host(const Request& request, size_t nbest) const {
  struct Space {
    Pruner pruner;
    Beam beam;
  };
  thread_local Space thread_space;
  auto& [pruner, beam] = thread_space;
  Setup plan = setup(request.boost, nbest);
  std::vector<Transcript> found;
  do {
    beam.start(plan.rules);
    check_shape(request.emissions, beam);
    search(plan.rules, pruner.prune(request.emissions, plan.rules.prune_rule()), beam);
    found = finish(plan, beam, nbest);
  } while (widen(found, nbest, plan.rules));
  if (pruner.bytes_held() + beam.steps.capacity() * sizeof(Step) > kKeptBytes) thread_space = {};
  found[0].blank_check.verify();
  return found;
}

std::vector<std::vector<Transcript>> Decoder::decode_batch(std::span<const Request> requests,
                                                           size_t nbest) const {
  if (!requests.empty() && uses_device(requests.front().emissions)) {
    const Beam fresh;
    for (size_t item = 0; item < requests.size(); ++item) {
      for_item(item, [&] { check_shape(requests[item].emissions, fresh); });
    }
    Found found =
        decode_with_device({device_for(requests.front().emissions), requests, nbest, true});
    for (size_t item = 0; item < requests.size(); ++item) {
      for_item(item, [&] { found[item][0].blank_check.verify(); });
    }
    return found;
  }
  size_t frames = 0;
  for (const Request& request : requests) frames += request.emissions.frames;
  // The longest go first, so that no thread is left with one at the end.
  std::vector<size_t> order(requests.size());
  std::iota(order.begin(), order.end(), 0);
  const int threads = threads_for(frames);
  if (threads > 1) {
    std::ranges::stable_sort(order, std::greater{},
                             [&](size_t item) { return requests[item].emissions.frames; });
  }
  std::vector<std::vector<Transcript>> results(requests.size());
  const auto decode_one = [&](size_t turn) {
    const size_t item = order[turn];
    for_item(item, [&] { results[item] = decode_on_host(requests[item], nbest); });
  };
  parallel_for(requests.size(), threads, decode_one);
  return results;
}

}  // namespace verbeam

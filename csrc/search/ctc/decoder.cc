#include "search/ctc/decoder.h"

#include <algorithm>
#include <numeric>

#include "base/thread_pool.h"
#include "search/ctc/nbest.h"
#include "search/ctc/search_cpu.h"
#include "search/finish.h"
#include "search/lattice.h"

namespace verbeam {
namespace {

// Less work than this is done before another thread wakes.
constexpr size_t kFramesPerThread = 200;

}  // namespace

Decoder::Decoder(std::shared_ptr<const Lexicon> lexicon, const Settings& settings)
    : settings_(settings),
      scorer_(std::move(lexicon), weights_of(settings)),
      rules_(rules_for(scorer_, settings)) {
  if (settings.backend == Backend::kCuda) cuda::Device::require(settings.platform);
}

Setup Decoder::setup(const Boost* boost, size_t nbest) const {
  Setup setup = setup_for(scorer_, rules_, boost, nbest);
  Rules& rules = setup.rules;
  if (uses_lattice(nbest)) {
    // Texts with one future share a hypothesis, so a long list needs less of a beam.
    constexpr size_t kSpare = 80;
    rules.merging = Merging::kFuture;
    rules.beam_size = std::min<size_t>(rules.beam_size, rules_.beam_size + kSpare + 2 * nbest);
  }
  if (nbest > 1) rules.detour_margin = std::max(rules.detour_margin, rules.beam_margin);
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
  search_cpu(rules, scorer_.identity(), pruned, beam);
}

bool Decoder::widen(std::span<const Transcript> found, size_t nbest, Rules& rules) const {
  return nbest > 1 && widen_margins(settings_, found, nbest, rules);
}

std::vector<Transcript> Decoder::find_texts(const Setup& setup, const PrunedView& pruned,
                                            size_t nbest, Beam& beam) const {
  beam.start(setup.rules);
  if (uses_lattice(nbest)) {
    JoinLimit joins(setup);
    search_cpu(setup.rules, scorer_.identity(), pruned, beam, &joins);
    return texts_in_lattice(settings_, setup, beam, nbest);
  }
  search(setup.rules, pruned, beam);
  return finish(setup, beam, nbest);
}

int Decoder::threads_for(size_t frames) const {
  return static_cast<int>(std::min<size_t>(settings_.threads, 1 + frames / kFramesPerThread));
}

std::vector<Transcript> Decoder::decode(const Utterance& utterance, size_t nbest) const {
  if (!uses_device(utterance.emissions)) return decode_on_host(utterance, nbest);
  check_shape(utterance.emissions, {});
  Found found =
      decode_with_device({device_for(utterance.emissions), {&utterance, 1}, nbest, false});
  found[0]->blank_check.verify();
  return found[0]->unpack();
}

std::vector<Transcript> Decoder::decode_on_host(const Utterance& utterance, size_t nbest) const {
  struct Space {
    Pruner pruner;
    Beam beam;
  };
  thread_local Space thread_space;
  auto& [pruner, beam] = thread_space;
  Setup plan = setup(utterance.boost, nbest);
  std::vector<Transcript> found;
  check_shape(utterance.emissions, {});
  do {
    found =
        find_texts(plan, pruner.prune(utterance.emissions, plan.rules.prune_rule()), nbest, beam);
  } while (widen(found, nbest, plan.rules));
  if (pruner.bytes_held() + beam.steps.capacity() * sizeof(Step) > kKeptBytes) thread_space = {};
  found[0].blank_check.verify();
  return found;
}

Decoder::Found Decoder::decode_batch(std::span<const Utterance> utterances, size_t nbest) const {
  if (!utterances.empty() && uses_device(utterances.front().emissions)) {
    const Beam fresh;
    for (size_t item = 0; item < utterances.size(); ++item) {
      for_item(item, [&] { check_shape(utterances[item].emissions, fresh); });
    }
    Found found =
        decode_with_device({device_for(utterances.front().emissions), utterances, nbest, true});
    for (size_t item = 0; item < utterances.size(); ++item) {
      for_item(item, [&] { found[item]->blank_check.verify(); });
    }
    return found;
  }
  size_t frames = 0;
  for (const Utterance& utterance : utterances) frames += utterance.emissions.frames;
  // The longest go first, so that no thread is left with one at the end.
  std::vector<size_t> order(utterances.size());
  std::iota(order.begin(), order.end(), 0);
  const int threads = threads_for(frames);
  if (threads > 1) {
    std::ranges::stable_sort(order, std::greater{},
                             [&](size_t item) { return utterances[item].emissions.frames; });
  }
  Found results(utterances.size());
  const auto decode_one = [&](size_t turn) {
    const size_t item = order[turn];
    for_item(item, [&] {
      results[item] = PackedTranscript::pack(decode_on_host(utterances[item], nbest));
    });
  };
  parallel_for(utterances.size(), threads, decode_one);
  return results;
}

}  // namespace verbeam

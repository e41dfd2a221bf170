// The Decoder's ways through a GPU.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interrupt.h"
#include "base/stopwatch.h"
#include "base/thread_pool.h"
#include "emissions/fetch.h"
#include "search/ctc/cuda/audit.h"
#include "search/ctc/decoder.h"
#include "search/finish.h"

namespace verbeam {
namespace {

// Writing a path takes about this much less time than searching for it.
constexpr size_t kSearchesPerWrite = 8;
// Emissions that the host must take are copied in groups of about this size.
constexpr size_t kCopiedBytes = size_t{64} << 20;

size_t frames_in(std::span<const Utterance> utterances) {
  size_t frames = 0;
  for (const Utterance& utterance : utterances) frames += utterance.emissions.frames;
  return frames;
}

}  // namespace

bool Decoder::uses_device(const Emissions& emissions) const {
  return settings_.backend == Backend::kCuda || emissions.device != kHost;
}

cuda::Device& Decoder::device_for(const Emissions& emissions) const {
  return cuda::Device::open(settings_.platform, emissions.device);
}

Decoder::Found Decoder::decode_with_device(const DeviceCall& call) const {
  using Runs = cuda::Race::Runs;
  if (uses_lattice(call.nbest)) return run_on_device(call, false);
  if (settings_.backend == Backend::kCuda) return run_on_device(call, true);
  // A core takes one utterance faster than a warp does, and then no table needs uploading.
  if (settings_.backend == Backend::kCpu || call.utterances.size() == 1 ||
      !call.device.trust.allows_kernels(false)) {
    return run_on_device(call, false);
  }
  const Utterance& first = call.utterances.front();
  const cuda::Race::Size size(first.emissions.device, call.utterances.size(),
                              frames_in(call.utterances), call.nbest, first.boost != nullptr);
  const Runs runs = race_.next(size);
  if (runs == Runs::kHost) return run_on_device(call, false);
  // The acoustic model may still be running, and must not be timed.
  if (runs == Runs::kBoth) call.device.runtime().wait(first.emissions.stream);
  // Audits come to an end, so they do not count.
  const auto timed = [&](bool searches, Found& found) {
    const Stopwatch watch;
    call.audit_seconds = 0;
    found = run_on_device(call, searches);
    return watch.seconds() - call.audit_seconds;
  };
  Found by_device, by_host;
  double device_seconds = INFINITY;
  try {
    device_seconds = timed(true, by_device);
    if (runs == Runs::kDevice) return by_device;
  } catch (const cuda::OutOfMemory&) {
    // The tables do not fit, so the host wins.
  }
  race_.record(size, timed(false, by_host), device_seconds);
  const auto unpack = &PackedTranscript::unpack;
  if (by_device.empty() || std::ranges::equal(by_device, by_host, {}, unpack, unpack))
    return by_host;
  call.device.trust.revoke(cuda::mismatch_in("the search"));
  // The device pruned for both, and may be at fault in that.
  return run_on_device(call, false);
}

void Decoder::decode_copies(const DeviceCall& call, std::span<const size_t> items,
                            Found& found) const {
  while (!items.empty()) {
    // On this thread, since a stream's handle may mean another stream on another.
    std::vector<std::vector<char>> storage;
    std::vector<Utterance> copies;
    for (size_t bytes = 0; copies.size() < items.size() && bytes < kCopiedBytes;) {
      const Utterance& utterance = call.utterances[items[copies.size()]];
      copies.push_back(
          {fetch(call.device, utterance.emissions, storage.emplace_back()), utterance.boost});
      bytes += storage.back().size();
      check_interrupt();
    }
    parallel_for(copies.size(), threads_for(frames_in(copies)), [&](size_t copy) {
      const auto decode = [&] {
        found[items[copy]] = PackedTranscript::pack(decode_on_host(copies[copy], call.nbest));
      };
      call.names_items ? for_item(items[copy], decode) : decode();
    });
    items = items.subspan(copies.size());
  }
}

Decoder::Found Decoder::run_on_device(const DeviceCall& call, bool searches) const {
  const std::span<const Utterance> utterances = call.utterances;
  const size_t nbest = call.nbest;
  // Neighbours with one boost list share a setup, unless n-best may widen each on its own.
  std::vector<Setup> setups;
  setups.reserve(utterances.size());
  std::vector<cuda::Task> tasks;
  tasks.reserve(utterances.size());
  for (const Utterance& utterance : utterances) {
    if (nbest > 1 || setups.empty() || utterance.boost != (&utterance)[-1].boost) {
      setups.push_back(setup(utterance.boost, nbest));
    }
    tasks.push_back({this, &utterance.emissions, &setups.back(), nullptr});
  }
  std::vector<size_t> items(utterances.size());  // of the tasks
  std::iota(items.begin(), items.end(), 0);

  // Which of n best paths write different texts is known only to the writer, on the host.
  const cuda::Goal goal = !searches    ? cuda::Goal::kSurvivors
                          : nbest == 1 ? cuda::Goal::kBestPath
                                       : cuda::Goal::kBeam;
  Found found(utterances.size());
  std::vector<char> widened(utterances.size());  // of the items
  const auto receive = [&](size_t task, const cuda::Outcome& outcome) {
    const size_t item = items[task];
    const Setup& plan = *tasks[task].setup;
    if (goal == cuda::Goal::kBestPath) {
      thread_local Transcript written;
      outcome.write(plan, written);
      found[item] = PackedTranscript::pack({&written, 1});
      return;
    }
    thread_local Beam beam;
    if (goal == cuda::Goal::kBeam) {
      beam.start(plan.rules);
      outcome.advance(beam);
    }
    const std::vector<Transcript> texts = goal == cuda::Goal::kBeam
                                              ? finish(plan, beam, nbest)
                                              : find_texts(plan, outcome.pruned(), nbest, beam);
    found[item] = PackedTranscript::pack(texts);
    if (nbest > 1) widened[item] = widen(texts, nbest, setups[item].rules);
    if (beam.steps.capacity() * sizeof(Step) > kKeptBytes) beam = {};
  };
  const int threads = threads_for(frames_in(utterances) / (searches ? kSearchesPerWrite : 1));
  const cuda::StreamHandle stream = utterances.front().emissions.stream;

  while (!tasks.empty()) {
    std::vector<size_t> left =
        cuda::run({call.device, stream, goal, tasks, receive, threads,
                   settings_.backend == Backend::kCuda, &call.audit_seconds});
    for (size_t& task : left) {
      tasks[task].setup = nullptr;
      task = items[task];
    }
    decode_copies(call, left, found);
    size_t again = 0;
    for (size_t task = 0; nbest > 1 && task < tasks.size(); ++task) {
      const size_t item = items[task];
      if (!tasks[task].setup || !widened[item]) continue;
      tasks[again] = tasks[task];
      items[again++] = item;
    }
    tasks.resize(again);
  }
  return found;
}

}  // namespace verbeam

#include "search/ctc/stream.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/thread_pool.h"
#include "emissions/fetch.h"
#include "search/ctc/expand.h"
#include "search/finish.h"
#include "search/flush.h"

namespace verbeam {
namespace {

constexpr size_t kStepSlack = FinalWords::kStepSlack;

// The search of a longer chunk can be interrupted.
constexpr size_t kLongChunkFrames = 256;

constexpr size_t kCacheLine = 64;
// The pruning kernel fetches the rest ahead by itself.
constexpr size_t kChunkHeadBytes = 3072;

void prefetch_bytes(const void* begin, size_t size) {
  for (size_t at = 0; at < size; at += kCacheLine) prefetch(static_cast<const char*>(begin) + at);
}

// A chunk is little work and a stream's state is cold, so a thread takes a run of streams and
// fetches each while it works on the one before.
class Runs {
 public:
  Runs(size_t streams, int threads)
      : length(std::clamp<size_t>(streams / (4 * threads), 1, 32)),
        count((streams + length - 1) / length),
        streams_(streams),
        threads_(threads) {}

  template <class Warm, class Work>
  void for_each_stream(Warm warm, Work work) const {
    parallel_for(count, threads_, [&](size_t run) {
      for (size_t item = run * length, end = std::min(streams_, item + length); item < end;
           ++item) {
        if (item + 1 < end) warm(item + 1);
        work(item);
      }
    });
  }

  const size_t length, count;

 private:
  size_t streams_;
  int threads_;
};

}  // namespace

class Stream::Claim : StreamClaim {
 public:
  explicit Claim(Stream& stream) : StreamClaim(stream.status_) {
    stream.final_words_.blank_check().verify();
  }
};

Stream::Stream(std::shared_ptr<const Decoder> decoder, std::shared_ptr<const Boost> boost,
               bool keep_history)
    : decoder_(std::move(decoder)),
      boost_(std::move(boost)),
      setup_(decoder_->setup(boost_.get(), 1)),
      final_words_(keep_history) {
  beam_.steps.reserve(4 * kStepSlack);
  beam_.start(setup_.rules);
}

void Stream::prune(const Emissions& chunk) {
  prefetch_bytes(beam_.hypotheses.data(), beam_.hypotheses.size() * sizeof(Hypothesis));
  decoder_->check_shape(chunk, beam_);
  searched_.reset();
  pruned_ = pruner_.prune(chunk, setup_.rules.prune_rule());
  search_long_chunk();
}

void Stream::search_long_chunk() {
  ahead_.reset();
  if (pruned_.frames <= kLongChunkFrames) return;
  ahead_ = std::make_unique<Beam>(beam_);
  decoder_->search(setup_.rules, pruned_, *ahead_);
}

// The beams live on the host, and sending one both ways costs about as much as a chunk's search.
// So the device searches only if it is asked to.
void Stream::run_on_device(const Decoder& decoder, std::span<Stream* const> streams,
                           std::span<const Emissions> chunks, int threads, bool names_items) {
  const auto as_item = [&](size_t item, auto work) { names_items ? for_item(item, work) : work(); };
  std::vector<cuda::Task> tasks;
  tasks.reserve(streams.size());
  for (size_t item = 0; item < streams.size(); ++item) {
    Stream& stream = *streams[item];
    as_item(item, [&] { stream.decoder_->check_shape(chunks[item], stream.beam_); });
    tasks.push_back({stream.decoder_.get(), &chunks[item], &stream.setup_, &stream.beam_});
  }
  const bool searches = decoder.settings().backend == Backend::kCuda;
  const auto receive = [&](size_t item, const cuda::Outcome& outcome) {
    Stream& stream = *streams[item];
    const cuda::Outcome kept = outcome.kept_in(stream.from_device_);
    stream.searched_ = searches ? std::optional(kept) : std::nullopt;
    if (searches) return;
    stream.pruned_ = kept.pruned();
    stream.search_long_chunk();
  };
  cuda::Device& device = decoder.device_for(chunks.front());
  const cuda::Goal goal = searches ? cuda::Goal::kBeam : cuda::Goal::kSurvivors;
  std::vector<char> storage;
  const cuda::Batch batch{device, chunks.front().stream, goal, tasks, receive, threads, searches};
  for (const size_t item : cuda::run(batch)) {
    as_item(item, [&] { streams[item]->prune(fetch(device, chunks[item], storage)); });
  }
}

void Stream::warm() const {
  for (const Hypothesis& hypothesis : beam_.hypotheses) {
    const NodeId node = hypothesis.state.node;
    if (node != kOffTrie) prefetch(&setup_.rules.lexicon.trie.nodes[node]);
  }
  const size_t recent = std::min(beam_.steps.size(), kStepSlack);
  prefetch_bytes(&beam_.steps.back() + 1 - recent, (recent + 8) * sizeof(Step));
  prefetch_bytes(pruned_.survivors, 4 * kCacheLine);
  prefetch(pruned_.ends);
  final_words_.warm();
}

void Stream::advance(Updates& out) {
  if (searched_) {
    searched_->advance(beam_);
  } else if (ahead_) {
    beam_ = std::move(*ahead_);
    ahead_.reset();
  } else {
    decoder_->search(setup_.rules, pruned_, beam_);
  }
  final_words_.report(setup_, beam_, false, out);
}

Updates Stream::feed(const Emissions& chunk) {
  const Claim claim(*this);
  if (decoder_->uses_device(chunk)) {
    Stream* const self = this;
    run_on_device(*decoder_, {&self, 1}, {&chunk, 1}, 1, false);
  } else {
    prune(chunk);
  }
  const InterruptScope uninterrupted(nullptr);
  Updates updates;
  advance(updates);
  return updates;
}

Updates Stream::flush() {
  const Claim claim(*this);
  const InterruptScope uninterrupted(nullptr);
  keep_best_ending(setup_.rules, beam_);
  Updates updates;
  final_words_.report(setup_, beam_, true, updates);
  return updates;
}

std::vector<Updates> Stream::feed_batch(const Decoder& decoder, std::span<Stream* const> streams,
                                        std::span<const Emissions> chunks) {
  if (streams.size() != chunks.size()) {
    reject("there are ", streams.size(), " streams but ", chunks.size(), " chunks");
  }
  std::vector<Claim> claims;
  claims.reserve(streams.size());
  size_t frames = 0;
  for (size_t item = 0; item < streams.size(); ++item) {
    for_item(item, [&] { claims.emplace_back(*streams[item]); });
    frames += chunks[item].frames;
  }
  const int threads = decoder.threads_for(frames);
  const Runs runs(streams.size(), threads);
  if (!chunks.empty() && decoder.uses_device(chunks.front())) {
    run_on_device(decoder, streams, chunks, threads, true);
  } else {
    const auto warm = [&](size_t item) {
      prefetch_bytes(streams[item], sizeof(Stream));
      const Emissions& chunk = chunks[item];
      prefetch_bytes(chunk.data, std::min(chunk.frames * chunk.frame_stride, kChunkHeadBytes));
    };
    runs.for_each_stream(
        warm, [&](size_t item) { for_item(item, [&] { streams[item]->prune(chunks[item]); }); });
  }
  const InterruptScope uninterrupted(nullptr);
  std::vector<Updates> updates(runs.count);
  runs.for_each_stream([&](size_t item) { streams[item]->warm(); },
                       [&](size_t item) {
                         Updates& out = updates[item / runs.length];
                         if (out.updates.empty()) {
                           out.updates.reserve(runs.length);
                           out.words.words.reserve(4 * runs.length);
                           out.words.text.reserve(24 * runs.length);
                         }
                         streams[item]->advance(out);
                       });
  return updates;
}

Transcript Stream::finish() {
  const Claim claim(*this);
  Transcript rest = std::move(verbeam::finish(setup_, beam_, 1).front());
  rest.blank_check.add(final_words_.blank_check());
  rest.blank_check.verify();
  status_.finished = true;
  beam_ = {};
  ahead_.reset();
  pruner_ = {};
  from_device_ = std::vector<char>();
  return final_words_.finish(setup_, rest);
}

}  // namespace verbeam

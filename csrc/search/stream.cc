#include "search/stream.h"

#include "base/thread_pool.h"
#include "search/expand.h"
#include "search/finish.h"

namespace verbeam {
namespace {

// Small, so that many streams fit in the cache together.
constexpr size_t kStepSlack = 64;

// Ends the open word as it stands, without asking the LM.
Step provisional_end(const Rules& rules, const Hypothesis& best, uint32_t frame) {
  Move move{best.state, kEmptyEntry, kNoWord, 0, true};
  move.state.token = kNoToken;
  if (const NodeId node = best.state.node; node != kRoot) {
    const uint32_t entry = node == kOffTrie ? kNoValue : rules.lexicon.trie.nodes[node].value;
    move.entry = entry == kNoValue ? kUnknownEntry : entry;
    const WordId word = entry == kNoValue ? kUnknownWord : rules.lexicon.entry(entry).lm_word;
    if (rules.lm.order) move.log10 = usable_unigram(rules.lm, word);
  }
  return step_of(best, move, frame, WordRivals{});
}

}  // namespace

// Sole use of a stream for the length of a call.
class Stream::Claim {
 public:
  explicit Claim(Stream& stream) {
    if (stream.in_use_.exchange(true, std::memory_order_acquire)) {
      reject("the stream is in use: feed it from one thread at a time, and once in a batch");
    }
    in_use_.reset(&stream.in_use_);
    if (stream.finished_) reject("the stream is finished; start another");
  }

 private:
  struct Release {
    void operator()(std::atomic<bool>* flag) const {
      flag->store(false, std::memory_order_release);
    }
  };
  std::unique_ptr<std::atomic<bool>, Release> in_use_;
};

Stream::Stream(std::shared_ptr<const Decoder> decoder, std::shared_ptr<const Boost> boost,
               bool keep_history)
    : decoder_(std::move(decoder)),
      boost_(std::move(boost)),
      setup_(decoder_->setup(boost_.get(), 1)),
      keep_history_(keep_history) {
  beam_.start(setup_.rules);
}

void Stream::prune(const Emissions& chunk) {
  decoder_->check_shape(chunk, beam_);
  pruned_ = pruner_.prune(chunk, setup_.rules.prune_rule());
}

Update Stream::report() {
  thread_local std::vector<Step> thread_path;
  std::vector<Step>& path = thread_path;
  const Hypothesis& best = beam_.best();
  beam_.trace(best.step, path);
  size_t agreed = path.size() - 1;
  for (uint32_t step = best.step, common = beam_.common_step(); step != common; --agreed) {
    step = path[agreed].parent;
  }
  const size_t last = path.size() - 1;
  path.push_back(provisional_end(setup_.rules, best, beam_.frames));

  Update update;
  const Extent settled = write_path(setup_, path, agreed, update.words);
  update.final_count = settled.words;
  // From the steps, since a closed vocabulary does not show a word until it is whole.
  uint32_t speech_end = 0;
  for (size_t at = 0; at <= last; ++at) {
    if (path[at].token == kNoToken || !setup_.rules.lexicon.tokens[path[at].token].key.size)
      continue;
    (at < settled.step ? speech_end_ : speech_end) = path[at + 1].previous_end;
  }
  update.trailing_silence = beam_.frames - std::max(speech_end, speech_end_);

  if (keep_history_) append(setup_, update.words, settled.words, settled.tokens, history_);
  beam_.offset += settled.refund;
  beam_.root = settled.step == last ? best.step : path[settled.step + 1].parent;
  beam_.collect(setup_.rules, kStepSlack);
  return update;
}

Update Stream::feed(const Emissions& chunk) {
  const Claim claim(*this);
  prune(chunk);
  decoder_->search(setup_.rules, pruned_, beam_);
  return report();
}

std::vector<Update> Stream::feed_batch(const Decoder& decoder, std::span<Stream* const> streams,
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
  parallel_for(streams.size(), threads,
               [&](size_t item) { for_item(item, [&] { streams[item]->prune(chunks[item]); }); });
  std::vector<Update> updates(streams.size());
  parallel_for(streams.size(), threads, [&](size_t item) {
    Stream& stream = *streams[item];
    stream.decoder_->search(stream.setup_.rules, stream.pruned_, stream.beam_);
    updates[item] = stream.report();
  });
  return updates;
}

Transcript Stream::finish() {
  const Claim claim(*this);
  const Transcript rest = std::move(verbeam::finish(setup_, beam_, 1).front());
  append(setup_, rest, rest.words.size(), rest.tokens.size(), history_);
  history_.score = rest.score;
  finished_ = true;
  beam_ = {};
  pruner_ = {};
  return std::move(history_);
}

}  // namespace verbeam

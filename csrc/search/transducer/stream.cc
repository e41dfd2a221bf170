#include "search/transducer/stream.h"

#include "base/for_item.h"
#include "search/finish.h"

namespace verbeam::transducer {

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

Stream::Stream(Decoder decoder, std::shared_ptr<const Model> model,
               std::shared_ptr<const Boost> boost, bool keep_history)
    : decoder_(std::move(decoder)),
      model_(std::move(model)),
      boost_(std::move(boost)),
      plan_(decoder_.plan(*model_, boost_.get(), 1)),
      search_(plan_, model_->facts),
      final_words_(keep_history) {}

Updates Stream::feed(const Emissions& chunk) {
  Stream* const self = this;
  return feed({&self, 1}, {&chunk, 1}, false);
}

Updates Stream::feed_batch(std::span<Stream* const> streams, std::span<const Emissions> chunks) {
  if (streams.size() != chunks.size()) {
    reject("there are ", streams.size(), " streams but ", chunks.size(), " chunks");
  }
  return streams.empty() ? Updates{} : feed(streams, chunks, true);
}

Updates Stream::feed(std::span<Stream* const> streams, std::span<const Emissions> chunks,
                     bool names_items) {
  const Stream& first = *streams.front();
  std::vector<Claim> claims;
  std::vector<Search> copies;
  std::vector<Task> tasks;
  copies.reserve(streams.size());  // the tasks point into it
  for (size_t item = 0; item < streams.size(); ++item) {
    Stream& stream = *streams[item];
    const auto claim = [&] {
      claims.emplace_back(stream);
      if (!stream.model_->is_same(*first.model_) ||
          stream.plan_.rules.lexicon.token_count != first.plan_.rules.lexicon.token_count) {
        reject("the streams of a batch must have one model, and one number of tokens");
      }
    };
    names_items ? for_item(item, claim) : claim();
    tasks.push_back({&copies.emplace_back(stream.search_), chunks[item], false});
  }
  run_rounds(*first.model_, tasks, first.decoder_.threads(), names_items);
  Updates updates;
  for (size_t item = 0; item < streams.size(); ++item) {
    Stream& stream = *streams[item];
    stream.search_ = std::move(copies[item]);
    stream.final_words_.report(stream.plan_, stream.search_.beam(), updates);
  }
  return updates;
}

Transcript Stream::finish() {
  const Claim claim(*this);
  finished_ = true;
  search_.end();
  return final_words_.finish(plan_, verbeam::finish(plan_, search_.beam(), 1).front());
}

}  // namespace verbeam::transducer

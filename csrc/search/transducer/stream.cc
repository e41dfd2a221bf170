#include "search/transducer/stream.h"

#include "base/for_item.h"
#include "search/finish.h"

namespace verbeam::transducer {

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
  std::vector<StreamClaim> claims;
  std::vector<Search> copies;
  std::vector<Task> tasks;
  copies.reserve(streams.size());  // the tasks point into it
  for (size_t item = 0; item < streams.size(); ++item) {
    Stream& stream = *streams[item];
    const auto claim = [&] {
      claims.emplace_back(stream.status_);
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
    stream.final_words_.report(stream.plan_, stream.search_.beam(), false, updates);
  }
  return updates;
}

Updates Stream::flush() {
  const StreamClaim claim(status_);
  search_.flush();
  Updates updates;
  final_words_.report(plan_, search_.beam(), true, updates);
  return updates;
}

Transcript Stream::finish() {
  const StreamClaim claim(status_);
  status_.finished = true;
  search_.end();
  return final_words_.finish(plan_, verbeam::finish(plan_, search_.beam(), 1).front());
}

}  // namespace verbeam::transducer

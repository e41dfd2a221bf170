#pragma once

#include "search/final_words.h"
#include "search/stream_claim.h"
#include "search/transducer/decoder.h"

namespace verbeam::transducer {

// One utterance, fed in chunks of the encoder's output. A call that is rejected or interrupted, or
// in which the model throws, leaves the stream as it was.
class Stream {
 public:
  Stream(Decoder decoder, std::shared_ptr<const Model> model, std::shared_ptr<const Boost> boost,
         bool keep_history);

  Updates feed(const Emissions& chunk);
  // The streams must have one model. If any chunk is rejected, none advances.
  static Updates feed_batch(std::span<Stream* const> streams, std::span<const Emissions> chunks);
  // Keeps only the best hypothesis, so that all its words are final.
  Updates flush();
  Transcript finish();

 private:
  static Updates feed(std::span<Stream* const> streams, std::span<const Emissions> chunks,
                      bool names_items);

  Decoder decoder_;
  std::shared_ptr<const Model> model_;
  std::shared_ptr<const Boost> boost_;
  const Plan plan_;
  Search search_;
  FinalWords final_words_;
  StreamStatus status_;
};

}  // namespace verbeam::transducer

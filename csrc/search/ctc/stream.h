#pragma once

#include <optional>

#include "search/ctc/cuda/batch.h"
#include "search/ctc/decoder.h"
#include "search/final_words.h"
#include "search/stream_claim.h"

namespace verbeam {

// One utterance, fed in chunks. A call that is rejected or interrupted leaves the stream as it was.
class Stream {
 public:
  Stream(std::shared_ptr<const Decoder> decoder, std::shared_ptr<const Boost> boost,
         bool keep_history);

  Updates feed(const Emissions& chunk);
  // If any chunk is rejected, no stream advances.
  static std::vector<Updates> feed_batch(const Decoder& decoder, std::span<Stream* const> streams,
                                         std::span<const Emissions> chunks);
  // Ends the open word and keeps only the best hypothesis, so that all its words are final. The
  // frames count on, and the LM still sees those words.
  Updates flush();
  Transcript finish();

 private:
  class Claim;

  // These two take in chunks, and may reject them. Only advance() then changes the stream.
  void prune(const Emissions& chunk);
  static void run_on_device(const Decoder& decoder, std::span<Stream* const> streams,
                            std::span<const Emissions> chunks, int threads, bool names_items);
  void search_long_chunk();
  void warm() const;  // prefetches what advance() will touch
  void advance(Updates& out);

  std::shared_ptr<const Decoder> decoder_;
  std::shared_ptr<const Boost> boost_;
  Setup setup_;
  Beam beam_;
  Pruner pruner_;
  PrunedView pruned_;
  std::optional<cuda::Outcome> searched_;  // in place of pruned_, from a search on a device
  std::vector<char> from_device_;          // the data of either
  std::unique_ptr<Beam> ahead_;            // the beam after pruned_, if that is long
  FinalWords final_words_;
  StreamStatus status_;
};

}  // namespace verbeam

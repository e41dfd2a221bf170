#pragma once

#include "base/transcript.h"
#include "search/transducer/rounds.h"

namespace verbeam::transducer {

struct Utterance {
  Emissions encoded;  // the encoder's output, as [frames, width]
  const Boost* boost = nullptr;
};

// Immutable, so threads may share it.
class Decoder {
 public:
  // The settings are those that the scorer was made from.
  Decoder(std::shared_ptr<const Scorer> scorer, const Settings& settings)
      : scorer_(std::move(scorer)), settings_(settings) {}

  // Up to `nbest` different texts, best first.
  std::vector<Transcript> decode(const Model& model, const Utterance& utterance,
                                 size_t nbest) const;
  std::vector<std::vector<Transcript>> decode_batch(const Model& model,
                                                    std::span<const Utterance> utterances,
                                                    size_t nbest) const;

  // Rejects a model that does not fit the tokens.
  Plan plan(const Model& model, const Boost* boost, size_t nbest) const;
  int threads() const { return settings_.threads; }

 private:
  std::vector<std::vector<Transcript>> decode(const Model& model,
                                              std::span<const Utterance> utterances, size_t nbest,
                                              bool names_items) const;

  std::shared_ptr<const Scorer> scorer_;
  Settings settings_;
};

}  // namespace verbeam::transducer

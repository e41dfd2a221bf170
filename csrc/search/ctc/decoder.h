#pragma once

#include <memory>
#include <span>

#include "base/for_item.h"
#include "base/packed_transcript.h"
#include "cuda/device.h"
#include "search/beam.h"
#include "search/ctc/cuda/race.h"
#include "search/writer.h"

namespace verbeam {

struct Utterance {
  Emissions emissions;
  const Boost* boost = nullptr;
};

// Immutable, so threads may share it.
class Decoder {
 public:
  Decoder(std::shared_ptr<const Lexicon> lexicon, const Settings& settings);

  const Settings& settings() const { return settings_; }
  const Scorer& scorer() const { return scorer_; }

  // Up to `nbest` different texts, best first. A batch lies on one device, with one stream.
  std::vector<Transcript> decode(const Utterance& utterance, size_t nbest) const;
  std::vector<PackedTranscript::Pointer> decode_batch(std::span<const Utterance> utterances,
                                                      size_t nbest) const;

  // The parts of decode(), which streams use too.
  Setup setup(const Boost* boost, size_t nbest) const;
  void check_shape(const Emissions& emissions, const Beam& beam) const;
  void search(const Rules& rules, const PrunedView& pruned, Beam& beam) const;
  // Widens the margins and returns true if those in use may have hidden some of the n best.
  bool widen(std::span<const Transcript> found, size_t nbest, Rules& rules) const;

  // The threads worth waking for this many frames in all.
  int threads_for(size_t frames) const;

  bool uses_device(const Emissions& emissions) const;
  cuda::Device& device_for(const Emissions& emissions) const;

 private:
  using Found = std::vector<PackedTranscript::Pointer>;
  struct DeviceCall {
    cuda::Device& device;
    std::span<const Utterance> utterances;
    size_t nbest;
    bool names_items;  // in errors
    mutable double audit_seconds = 0;
  };

  // A thread keeps its work space between calls unless an outsized input has grown it past this.
  static constexpr size_t kKeptBytes = size_t{16} << 20;

  // Only the host builds one. Sums over paths need each text apart, so they do without.
  bool uses_lattice(size_t nbest) const { return nbest > 1 && !settings_.log_add; }
  // One search of a whole utterance. The texts are final only if widen() then returns false.
  std::vector<Transcript> find_texts(const Setup& setup, const PrunedView& pruned, size_t nbest,
                                     Beam& beam) const;
  std::vector<Transcript> decode_on_host(const Utterance& utterance, size_t nbest) const;
  Found decode_with_device(const DeviceCall& call) const;
  // Unless it `searches`, the device only prunes.
  Found run_on_device(const DeviceCall& call, bool searches) const;
  void decode_copies(const DeviceCall& call, std::span<const size_t> items, Found& found) const;

  Settings settings_;
  Scorer scorer_;
  Rules rules_;
  mutable cuda::Race race_;
};

}  // namespace verbeam

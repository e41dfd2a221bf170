#pragma once

#include <memory>
#include <mutex>
#include <span>

#include "base/error.h"
#include "cuda/device.h"
#include "cuda/race.h"
#include "search/beam.h"
#include "search/writer.h"
#include "text/language.h"

namespace verbeam {

// Where the search runs. Emissions on a GPU are pruned there, if it can be used.
enum class Backend : uint8_t { kAuto, kCpu, kCuda };

// docs/decoding.md gives the meanings.
struct Settings {
  uint32_t beam_size;
  uint32_t beam_size_token;
  float beam_threshold, token_threshold;
  float lm_weight, word_score, unk_score, sil_score;
  bool log_add;
  bool open_vocabulary;
  bool widen_for_nbest;  // the thresholds are defaults, which n-best may exceed
  int threads;
  Backend backend = Backend::kAuto;
  cuda::Platform platform = cuda::Platform::kGpu;
};

struct Request {
  Emissions emissions;
  const Boost* boost = nullptr;
};

// Immutable, so threads may share it.
class Decoder {
 public:
  Decoder(std::shared_ptr<const Lexicon> lexicon, const Settings& settings);

  const Settings& settings() const { return settings_; }

  // See spoken_language(). Only boosting needs it, so it is worked out on first use.
  const text::Language* language() const;

  std::shared_ptr<Boost> compile_boost(std::span<const PhraseSpec> phrases) const;

  // Up to `nbest` different texts, best first. A batch lies on one device, with one stream.
  std::vector<Transcript> decode(const Request& request, size_t nbest) const;
  std::vector<std::vector<Transcript>> decode_batch(std::span<const Request> requests,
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
  using Found = std::vector<std::vector<Transcript>>;
  struct DeviceCall {
    cuda::Device& device;
    std::span<const Request> requests;
    size_t nbest;
    bool names_items;  // in errors
    mutable double audit_seconds = 0;
  };

  // A thread keeps its work space between calls unless an outsized input has grown it past this.
  static constexpr size_t kKeptBytes = size_t{16} << 20;

  std::vector<Transcript> decode_on_host(const Request& request, size_t nbest) const;
  Found decode_with_device(const DeviceCall& call) const;
  // Unless it `searches`, the device only prunes.
  Found run_on_device(const DeviceCall& call, bool searches) const;
  void decode_copies(const DeviceCall& call, std::span<const size_t> items, Found& found) const;

  std::shared_ptr<const Lexicon> lexicon_;
  Settings settings_;
  Rules rules_;
  uint64_t identity_;
  mutable cuda::Race race_;
  mutable std::once_flag language_found_;
  mutable const text::Language* language_ = nullptr;
};

// Runs `task`, and names the item in the message of any rejection.
template <class Task>
void for_item(size_t item, Task task) {
  try {
    task();
  } catch (const std::invalid_argument& error) {
    reject("item ", item, ": ", error.what());
  }
}

}  // namespace verbeam

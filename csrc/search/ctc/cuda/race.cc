#include "search/ctc/cuda/race.h"

#include <cmath>

namespace verbeam::cuda {
namespace {

// The load on the cores and on the GPU changes, so the trial is repeated after this many calls.
constexpr uint64_t kRetrialCalls = 500;
// Sizes within a step differ by a fifth at most, and so does the better choice from the worse.
constexpr double kStepsPerDoubling = 4;

int log_step(double value, double steps) { return static_cast<int>(steps * std::log2(value + 1)); }

}  // namespace

Race::Size::Size(int number, size_t item_count, size_t frames, size_t texts, bool has_boost)
    : device(number),
      items(log_step(static_cast<double>(item_count), kStepsPerDoubling)),
      length(log_step(static_cast<double>(frames / item_count), 0.5)),
      nbest(texts > 1),
      boosted(has_boost) {}

Race::Runs Race::next(const Size& size) {
  const std::lock_guard lock(mutex_);
  Standing& standing = standings_[size];
  if (standing.trials < kTrials || ++standing.calls % kRetrialCalls == 0) return Runs::kBoth;
  return standing.device_lead > 0 ? Runs::kDevice : Runs::kHost;
}

void Race::record(const Size& size, double host_seconds, double device_seconds) {
  const double lead = 2 * host_seconds / (host_seconds + device_seconds) - 1;
  const std::lock_guard lock(mutex_);
  Standing& standing = standings_[size];
  standing.device_lead = ++standing.trials <= 2 ? lead : (standing.device_lead + lead) / 2;
}

}  // namespace verbeam::cuda

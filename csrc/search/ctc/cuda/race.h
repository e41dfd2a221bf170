#pragma once

#include <cstdint>
#include <map>
#include <mutex>

namespace verbeam::cuda {

// Keeps the score between the search on the device and the search on the host, for each size of
// batch. Both are timed on the same batches, since batches of one size still differ.
class Race {
 public:
  // The first call pays for set-up, so it decides nothing.
  static constexpr uint64_t kTrials = 3;

  struct Size {
    Size(int device, size_t items, size_t frames, size_t nbest, bool boosted);
    auto operator<=>(const Size&) const = default;

    int device, items, length;  // the last two on a log scale
    bool nbest, boosted;
  };
  enum class Runs { kHost, kDevice, kBoth };

  Runs next(const Size& size);
  // After a kBoth.
  void record(const Size& size, double host_seconds, double device_seconds);

 private:
  struct Standing {
    uint64_t calls = 0, trials = 0;
    double device_lead = 0;  // from -1 to 1
  };

  std::mutex mutex_;
  std::map<Size, Standing> standings_;
};

}  // namespace verbeam::cuda

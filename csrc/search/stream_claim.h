#pragma once

#include <atomic>
#include <memory>

#include "base/error.h"

namespace verbeam {

struct StreamStatus {
  bool finished = false;
  std::atomic<bool> in_use{false};
};

// Sole use of a stream for the length of a call.
class StreamClaim {
 public:
  explicit StreamClaim(StreamStatus& status) {
    if (status.in_use.exchange(true, std::memory_order_acquire)) {
      reject("the stream is in use: feed it from one thread at a time, and once in a batch");
    }
    in_use_.reset(&status.in_use);
    if (status.finished) reject("the stream is finished; start another");
  }

 private:
  struct Release {
    void operator()(std::atomic<bool>* flag) const {
      flag->store(false, std::memory_order_release);
    }
  };
  std::unique_ptr<std::atomic<bool>, Release> in_use_;
};

}  // namespace verbeam

#pragma once

#include "search/ctc/cuda/batch.h"

namespace verbeam::cuda {

// Why a device is unusable whose kernels differ from the host in `what`.
std::string mismatch_in(const std::string& what);

// Repeats on the host each task of a batch whose type of input its device has yet to prove.
class Audit {
 public:
  explicit Audit(const Batch& batch);

  // Throws Unusable if the outcome is not the host's. Nothing else may read it before.
  void check(size_t task, const Outcome& outcome);
  // Credits the device, once the whole batch has passed.
  void close() const;

 private:
  const Batch& batch_;
  std::vector<bool> is_due_;  // of each task
  std::map<Trust::InputType, size_t> agreed_tokens_;
  Pruner pruner_;
  std::vector<char> storage_;
};

}  // namespace verbeam::cuda

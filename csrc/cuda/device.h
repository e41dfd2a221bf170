#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "cuda/platform.h"
#include "cuda/runtime.h"
#include "cuda/trust.h"

namespace verbeam::cuda {

// What the process has done on devices so far. Tests and benchmarks read it.
struct Counts {
  std::atomic<uint64_t> table_uploads, allocations, jobs, searched, reruns, left_to_host, audited;
};
inline Counts counts;

// Memory that is kept from call to call.
class Buffer {
 public:
  explicit Buffer(Memory memory) : memory_(memory) {}

  // Growing loses the content.
  char* at_least(Runtime& runtime, size_t bytes);

 private:
  Memory memory_;
  std::shared_ptr<char> data_;
  size_t bytes_ = 0;
};

struct WorkSpace {
  Buffer device{Memory::kDevice}, pinned{Memory::kPinned};
};

// One GPU, shared by all decoders and threads for the life of the process.
class Device {
 public:
  // kHost means the calling thread's current GPU. One that cannot be used has lost its trust.
  static Device& open(Platform platform, int number);
  // Throws Unusable for want of a GPU, but creates no context.
  static void require(Platform platform);

  Device(Platform platform, int number);

  // Only while the trust allows kernels.
  Runtime& runtime() const { return *runtime_; }

  // Each call in progress has a work space to itself.
  WorkSpace borrow();
  // Only once the device has finished with it.
  void give_back(WorkSpace space);

  // A view of `emissions` on the host: the same, or a copy in `storage`.
  Emissions fetch(const Emissions& emissions, std::vector<char>& storage) const;

  Trust trust;

 private:
  int number_;
  std::unique_ptr<Runtime> runtime_;  // null if the GPU could not be opened
  std::mutex mutex_;
  std::vector<WorkSpace> idle_;
};

}  // namespace verbeam::cuda

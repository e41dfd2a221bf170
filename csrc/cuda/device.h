#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "cuda/driver.h"
#include "cuda/platform.h"
#include "cuda/runtime.h"
#include "cuda/trust.h"

namespace verbeam::cuda {

// How often a Buffer has grown. Tests and benchmarks read it.
inline std::atomic<uint64_t> buffer_allocations;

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
  // A negative number means the calling thread's current GPU. One that cannot be used has lost its
  // trust.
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

  // Copies to the host after the stream's work, and waits. It works without the kernels too.
  void download(std::span<const Transfer> transfers, StreamHandle stream) const;

  const bool emulated;
  Trust trust;

 private:
  int number_;
  std::unique_ptr<Runtime> runtime_;  // null if the GPU could not be opened
  std::mutex mutex_;
  std::vector<WorkSpace> idle_;
};

}  // namespace verbeam::cuda

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>

namespace verbeam::cuda {

// A cudaStream_t. 0 is the legacy default stream.
using StreamHandle = uintptr_t;

enum class Memory : uint8_t {
  kDevice,
  kPinned,  // the host's, which kernels can write at the same address
};

// The GPU, its driver or this build cannot run the kernels, or they give wrong results.
struct Unusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How much work space one call takes.
struct Limits {
  size_t most_bytes = size_t{2} << 30;        // a larger batch is split
  size_t generous_bytes = size_t{128} << 20;  // up to here, buffers get more than the usual room
  int first_level = 4;                        // the usual room; each level doubles it
};

// All that is asked of one GPU. Failures throw Unusable.
class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual Limits limits() const = 0;
  // Aligned to 256 bytes. Throws OutOfMemory.
  virtual std::shared_ptr<char> allocate(Memory memory, size_t bytes) = 0;
  // These two only enqueue the work.
  virtual void copy(void* to, const void* from, size_t bytes, StreamHandle stream) = 0;
  // On a GPU, `start` puts a kernel on the stream. On an emulator it is the kernel.
  virtual void launch(std::function<void()> start, StreamHandle stream) = 0;
  virtual void wait(StreamHandle stream) = 0;
  // Whether wait() would return at once.
  virtual bool is_idle(StreamHandle stream) = 0;
};

// From gpu.cu, or else from absent.cc. Both throw with the reason if there is no usable GPU.
int current_gpu();
std::unique_ptr<Runtime> open_gpu(int number);

// A GPU on the host, which only a build for tests has. A `cramped` one has so little memory that
// buffers fill, batches are split and allocations fail.
std::unique_ptr<Runtime> open_emulator(bool cramped);
bool has_emulator();

}  // namespace verbeam::cuda

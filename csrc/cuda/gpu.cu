#include <cuda_runtime.h>
#include <dlfcn.h>
#include <unistd.h>

#include "base/error.h"
#include "base/host_device.h"
#include "cuda/runtime.h"

namespace verbeam::cuda {
namespace {

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  const std::string reason = cudaGetErrorString(error);
  if (error == cudaErrorMemoryAllocation) throw OutOfMemory("the GPU is out of memory");
  if (error == cudaErrorInsufficientDriver) {
    throw Unusable(
        concatenate("CUDA cannot be used: there is no NVIDIA driver, or it is too old for CUDA ",
                    CUDART_VERSION / 1000));
  }
  throw Unusable("CUDA cannot be used: " + reason);
}

// Makes a GPU current, and then gives the thread back its context, or none. Switching back with
// cudaSetDevice would create a context on a GPU that the caller may never use.
class Current {
 public:
  explicit Current(int number) {
    if (driver().get_context) driver().get_context(&before_);
    error = cudaSetDevice(number);
  }
  ~Current() {
    if (driver().set_context) driver().set_context(before_);
  }

  cudaError_t error;

 private:
  struct Driver {
    void* library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*get_context)(void**) = reinterpret_cast<int (*)(void**)>(find("cuCtxGetCurrent"));
    int (*set_context)(void*) = reinterpret_cast<int (*)(void*)>(find("cuCtxSetCurrent"));

    void* find(const char* name) const { return library ? dlsym(library, name) : nullptr; }
  };

  static const Driver& driver() {
    static const Driver found{};
    return found;
  }

  void* before_ = nullptr;
};

class Gpu final : public Runtime {
 public:
  explicit Gpu(int number) : number_(number) {
    on_gpu([&] {
      size_t unused;
      return cudaMemGetInfo(&unused, &total_bytes_);
    });
  }

  Limits limits() const override {
    Limits limits;
    limits.most_bytes = smaller(limits.most_bytes, total_bytes_ / 16);
    return limits;
  }

  std::shared_ptr<char> allocate(Memory memory, size_t bytes) override {
    const bool pinned = memory == Memory::kPinned;
    void* data = nullptr;
    on_gpu([&] {
      return pinned ? cudaHostAlloc(&data, bytes, cudaHostAllocMapped) : cudaMalloc(&data, bytes);
    });
    const auto release = [pinned, number = number_, owner = getpid()](char* held) {
      if (getpid() != owner) return;  // a forked child must not call CUDA
      const Current current(number);
      if ((pinned ? cudaFreeHost(held) : cudaFree(held)) != cudaSuccess) cudaGetLastError();
    };
    return {static_cast<char*>(data), release};
  }

  void copy(void* to, const void* from, size_t bytes, StreamHandle stream) override {
    on_gpu([&] { return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, native(stream)); });
  }

  void launch(std::function<void()> start, StreamHandle) override {
    on_gpu([&] {
      start();
      return cudaGetLastError();
    });
  }

  void wait(StreamHandle stream) override {
    on_gpu([&] { return cudaStreamSynchronize(native(stream)); });
  }

  bool is_idle(StreamHandle stream) override {
    bool busy = false;
    on_gpu([&] {
      const cudaError_t state = cudaStreamQuery(native(stream));
      busy = state == cudaErrorNotReady;
      if (busy) cudaGetLastError();  // it is no error, and the next launch must not see it
      return busy ? cudaSuccess : state;
    });
    return !busy;
  }

 private:
  static cudaStream_t native(StreamHandle stream) { return reinterpret_cast<cudaStream_t>(stream); }

  template <class Call>
  void on_gpu(Call call) const {
    const Current current(number_);
    check(current.error);
    check(call());
  }

  int number_;
  size_t total_bytes_ = 0;
};

}  // namespace

int current_gpu() {
  int count, number;
  check(cudaGetDeviceCount(&count));
  check(cudaGetDevice(&number));
  return number;
}

std::unique_ptr<Runtime> open_gpu(int number) { return std::make_unique<Gpu>(number); }

}  // namespace verbeam::cuda

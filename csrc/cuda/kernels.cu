// The one file that nvcc compiles, and the only code that the emulator does not run.
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <unistd.h>

#include "base/error.h"
#include "cuda/runtime.h"
#include "search/ctc/search_cuda.h"

namespace verbeam::cuda {
namespace {

struct GpuWarp {
  static constexpr uint32_t kAll = 0xffffffff;
  const uint32_t lane = threadIdx.x % kLanes;

  // The other collectives start with it, since CUDA's own do not order memory.
  VERBEAM_KERNEL void sync() const { __syncwarp(); }

  VERBEAM_KERNEL uint32_t ballot(bool vote) const {
    sync();
    return __ballot_sync(kAll, vote);
  }

  // A bit for each lane with the same key.
  VERBEAM_KERNEL uint32_t match(uint64_t key) const {
    sync();
    return __match_any_sync(kAll, key);
  }

  template <class T>
  VERBEAM_KERNEL T broadcast(T value, uint32_t from_lane) const {
    sync();
    return __shfl_sync(kAll, value, static_cast<int>(from_lane));
  }

  template <class T>
  VERBEAM_KERNEL T max(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_max_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return larger(a, b); });
  }

  template <class T>
  VERBEAM_KERNEL T min(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_min_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return smaller(a, b); });
  }

  template <class T>
  VERBEAM_KERNEL T sum(T value) const {
    sync();
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) return __reduce_add_sync(kAll, value);
#endif
    return reduce(value, [](T a, T b) { return a + b; });
  }

  // Atomic. Each returns the value before.
  VERBEAM_KERNEL static uint32_t add(uint32_t& total, uint32_t term) {
    return atomicAdd(&total, term);
  }
  VERBEAM_KERNEL static uint64_t add(uint64_t& total, uint64_t term) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(&total), term);
  }
  VERBEAM_KERNEL static uint32_t compare_and_swap(uint32_t& cell, uint32_t expected,
                                                  uint32_t value) {
    return atomicCAS(&cell, expected, value);
  }

  VERBEAM_KERNEL static uint32_t count_bits(uint32_t bits) { return __popc(bits); }
  VERBEAM_KERNEL static uint32_t lowest_bit(uint32_t bits) { return __ffs(bits) - 1; }

 private:
  template <class T, class Combine>
  VERBEAM_KERNEL static T reduce(T value, Combine combine) {
    VERBEAM_UNROLL
    for (int span = 1; span < 32; span *= 2) {
      value = combine(value, __shfl_xor_sync(kAll, value, span));
    }
    return value;
  }
};

constexpr uint32_t kBlockWarps = 4;
constexpr uint32_t kBlockLanes = kBlockWarps * kLanes;

VERBEAM_KERNEL uint32_t warp_index() { return blockIdx.x * kBlockWarps + threadIdx.x / kLanes; }

__global__ void __launch_bounds__(kBlockLanes, 8) prune_narrow_kernel(Job job, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) prune_narrow(warp, job, warp_index());
}

__global__ void __launch_bounds__(kBlockLanes, 8) prune_wide_kernel(Job job, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) prune_wide(warp, job, warp_index());
}

__global__ void __launch_bounds__(kBlockLanes) pack_kernel(Job job, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) pack(warp, job, warp_index());
}

// One warp a block, so that a short item gives up its place as soon as it ends.
__global__ void __launch_bounds__(kLanes, 16) search_kernel(const Job job) {
  __shared__ alignas(SearchMemory) char bytes[sizeof(SearchMemory)];
  GpuWarp warp;
  search(warp, job, blockIdx.x, *reinterpret_cast<SearchMemory*>(bytes));
}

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
      check(cudaMemGetInfo(&unused, &total_bytes_));
      // Loads each kernel now, and fails here on a GPU that is too old.
      cudaFuncAttributes attributes;
      check(cudaFuncGetAttributes(&attributes, prune_narrow_kernel));
      check(cudaFuncGetAttributes(&attributes, prune_wide_kernel));
      check(cudaFuncGetAttributes(&attributes, pack_kernel));
      return cudaFuncGetAttributes(&attributes, search_kernel);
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

  void launch(Kernel kernel, const Job& job, uint32_t warps, StreamHandle stream) override {
    on_gpu([&] {
      if (kernel == Kernel::kSearch) {
        search_kernel<<<warps, kLanes, 0, native(stream)>>>(job);
      } else {
        const auto function = kernel == Kernel::kPack        ? pack_kernel
                              : kernel == Kernel::kPruneWide ? prune_wide_kernel
                                                             : prune_narrow_kernel;
        const uint32_t blocks = (warps + kBlockWarps - 1) / kBlockWarps;
        function<<<blocks, kBlockLanes, 0, native(stream)>>>(job, warps);
      }
      return cudaGetLastError();
    });
  }

  void wait(StreamHandle stream) override {
    on_gpu([&] { return cudaStreamSynchronize(native(stream)); });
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

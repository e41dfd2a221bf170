#include "cuda/gpu_warp.h"
#include "search/ctc/cuda/kernels.h"
#include "search/ctc/cuda/search_kernel.h"

namespace verbeam::cuda {
namespace {

constexpr uint32_t kBlockWarps = 4;
constexpr uint32_t kBlockLanes = kBlockWarps * kLanes;

VERBEAM_KERNEL uint32_t warp_index() { return blockIdx.x * kBlockWarps + threadIdx.x / kLanes; }

__global__ void __launch_bounds__(kBlockLanes, 8)
    prune_narrow_kernel(Launch launch, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) prune_narrow(warp, launch, warp_index());
}

__global__ void __launch_bounds__(kBlockLanes, 8) prune_wide_kernel(Launch launch, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) prune_wide(warp, launch, warp_index());
}

__global__ void __launch_bounds__(kBlockLanes) pack_kernel(Launch launch, uint32_t warps) {
  GpuWarp warp;
  if (warp_index() < warps) pack(warp, launch, warp_index());
}

// One warp a block, so that a short item gives up its place as soon as it ends.
__global__ void __launch_bounds__(kLanes, 16) search_kernel(const Launch launch) {
  __shared__ alignas(SearchMemory) char bytes[sizeof(SearchMemory)];
  GpuWarp warp;
  search(warp, launch, blockIdx.x, *reinterpret_cast<SearchMemory*>(bytes));
}

}  // namespace

void launch_on_gpu(Runtime& runtime, Kernel kernel, const Launch& launch, uint32_t warps,
                   StreamHandle stream) {
  const auto start = [&] {
    const auto native = reinterpret_cast<cudaStream_t>(stream);
    if (kernel == Kernel::kSearch) {
      search_kernel<<<warps, kLanes, 0, native>>>(launch);
    } else {
      const auto function = kernel == Kernel::kPack        ? pack_kernel
                            : kernel == Kernel::kPruneWide ? prune_wide_kernel
                                                           : prune_narrow_kernel;
      const uint32_t blocks = (warps + kBlockWarps - 1) / kBlockWarps;
      function<<<blocks, kBlockLanes, 0, native>>>(launch, warps);
    }
  };
  runtime.launch(std::ref(start), stream);
}

}  // namespace verbeam::cuda

// Stands in for kernels.cu in a build without CUDA.
#ifndef VERBEAM_WITH_CUDA
#include "cuda/runtime.h"

namespace verbeam::cuda {

int current_gpu() {
  throw Unusable(
      "CUDA cannot be used: this copy of verbeam was built without it; build it with nvcc on the "
      "PATH");
}

std::unique_ptr<Runtime> open_gpu(int) {
  current_gpu();
  return nullptr;
}

}  // namespace verbeam::cuda
#endif

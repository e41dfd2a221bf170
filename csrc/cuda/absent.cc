// Stands in for what this build leaves out.
#include "cuda/runtime.h"

namespace verbeam::cuda {

#ifndef VERBEAM_WITH_CUDA
int current_gpu() {
  throw Unusable(
      "CUDA cannot be used: this copy of verbeam was built without it; build it with nvcc on the "
      "PATH");
}

std::unique_ptr<Runtime> open_gpu(int) {
  current_gpu();
  return nullptr;
}
#endif

#ifdef VERBEAM_WITH_EMULATOR
bool has_emulator() { return true; }
#else
bool has_emulator() { return false; }

std::unique_ptr<Runtime> open_emulator(bool) {
  throw Unusable("this copy of verbeam was built without VERBEAM_EMULATOR");
}
#endif

}  // namespace verbeam::cuda

// Stands in for what this build leaves out. Without their runtimes, the launches are never reached.
#include "search/ctc/cuda/kernels.h"

namespace verbeam::cuda {

#ifndef VERBEAM_WITH_CUDA
void launch_on_gpu(Runtime&, Kernel, const Launch&, uint32_t, StreamHandle) {
  throw std::logic_error("this build has no CUDA kernels");
}
#endif

#ifndef VERBEAM_WITH_EMULATOR
void launch_on_emulator(Runtime&, Kernel, const Launch&, uint32_t, StreamHandle) {
  throw std::logic_error("this build has no emulator");
}

void plant_fault(Fault) { throw std::logic_error("this build has no emulator"); }
#endif

}  // namespace verbeam::cuda

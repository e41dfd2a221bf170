#include "text/tagger/kernels/kernels.h"

#include "base/simd.h"
#include "text/tagger/kernels/arithmetic.h"

namespace verbeam::formatting {

constinit const Kernels kBaselineKernels = compiled_as("baseline");

const Kernels& kernels() {
  static const Kernels* const chosen = [] {
#if defined(__x86_64__)
    if (may_use(Simd::kAvx512)) return &kAvx512Kernels;
    if (may_use(Simd::kAvxVnni)) return &kAvxVnniKernels;
    if (may_use(Simd::kAvx2)) return &kAvx2Kernels;
#elif defined(__aarch64__)
    if (may_use(Simd::kDotProduct)) return &kDotProductKernels;
#endif
    return &kBaselineKernels;
  }();
  return *chosen;
}

}  // namespace verbeam::formatting

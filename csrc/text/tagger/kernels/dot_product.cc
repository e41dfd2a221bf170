// CMakeLists.txt gives this file its instruction set.
#ifdef __aarch64__
#include "text/tagger/kernels/arithmetic.h"

namespace verbeam::formatting {
constinit const Kernels kDotProductKernels = compiled_as("dotprod");
}
#endif

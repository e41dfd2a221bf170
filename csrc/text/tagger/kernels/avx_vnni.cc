// CMakeLists.txt gives this file its instruction set.
#ifdef __x86_64__
#include "text/tagger/kernels/arithmetic.h"

namespace verbeam::formatting {
constinit const Kernels kAvxVnniKernels = compiled_as("avxvnni");
}
#endif

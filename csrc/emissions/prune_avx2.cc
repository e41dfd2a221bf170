// CMakeLists.txt gives this file alone the AVX2 flags.
#ifdef __x86_64__
#include "emissions/prune_simd.h"

void verbeam::prune_avx2(PruneTask& task) { run_kernel(task); }
#endif

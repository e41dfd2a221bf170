#pragma once

namespace verbeam {

// Each processor's instruction sets, from the least to the most.
#ifdef __x86_64__
enum class Simd { kBaseline, kAvx2, kAvxVnni, kAvx512 };
#else
enum class Simd { kBaseline, kDotProduct };
#endif

// Whether the processor has it and VERBEAM_SIMD, which names the most to use, allows it.
bool may_use(Simd simd);

}  // namespace verbeam

#include "base/simd.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace verbeam {
namespace {

#ifdef __x86_64__
constexpr std::string_view kNames[] = {"baseline", "avx2", "avxvnni", "avx512"};

bool processor_has(Simd simd) {
  unsigned eax, ebx, ecx, edx;
  switch (simd) {
    case Simd::kAvx512:
      return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
    case Simd::kAvxVnni:  // Clang 16 has no name for it
      return processor_has(Simd::kAvx2) && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) &&
             (eax & 1 << 4);
    case Simd::kAvx2:
      return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    default:
      return true;
  }
}
#else
constexpr std::string_view kNames[] = {"baseline", "dotprod"};

// Where every processor has the dot product, as on Apple's, the baseline is compiled with it.
bool processor_has(Simd simd) {
#if defined(__aarch64__) && defined(__linux__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) return true;
#endif
  return simd == Simd::kBaseline;
}
#endif

}  // namespace

bool may_use(Simd simd) {
  const char* wish = std::getenv("VERBEAM_SIMD");
  const auto most = std::ranges::find(kNames, std::string_view(wish ? wish : ""));
  return static_cast<int>(simd) <= most - kNames && processor_has(simd);
}

}  // namespace verbeam

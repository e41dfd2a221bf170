#pragma once

#include <atomic>
#include <cstdint>

namespace verbeam::cuda {

// What the process has done on devices so far. Tests and benchmarks read it.
struct Counts {
  std::atomic<uint64_t> table_uploads, launches, searched, reruns, left_to_host, audited;
};
inline Counts counts;

}  // namespace verbeam::cuda

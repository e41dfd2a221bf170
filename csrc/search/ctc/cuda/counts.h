#pragma once

#include <atomic>
#include <cstdint>

namespace verbeam::cuda {

// What the process has done on devices so far. Tests and benchmarks read it.
struct Counts {
  std::atomic<uint64_t> table_uploads, launches, searched, reruns, left_to_host, audited;
  std::atomic<uint64_t> received_early;  // items, while others of their launch had yet to end
  // The callers' nanoseconds in cuda::run(), and the parts of them with nothing to do and in work
  // on results that their threads share.
  std::atomic<uint64_t> running_ns, waiting_ns, receiving_ns;
};
inline Counts counts;

}  // namespace verbeam::cuda

#pragma once

#include "cuda/runtime.h"
#include "search/ctc/cuda/launch.h"

namespace verbeam::cuda {

// Each enqueues a kernel on a runtime of its kind.
void launch_on_gpu(Runtime& runtime, Kernel kernel, const Launch& launch, uint32_t warps,
                   StreamHandle stream);
void launch_on_emulator(Runtime& runtime, Kernel kernel, const Launch& launch, uint32_t warps,
                        StreamHandle stream);

// What goes wrong in every emulator from now on.
enum class Fault : uint8_t {
  kNone,
  kLaunch,         // no kernel starts
  kHalfPrecision,  // float16 is read as bfloat16
  kNoLm,           // the search ignores the LM's weight
  kJunk,           // the results are never written, though reported as done
  kCounts,         // the reports claim more than the buffers hold
  kSilence,        // the first item never reports
  // An item is answered as the last one of its length was. That is quick enough to time the host's
  // part of a large batch.
  kRecall,
};
void plant_fault(Fault fault);

}  // namespace verbeam::cuda

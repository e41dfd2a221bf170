#pragma once

#include <span>

#include "cuda/runtime.h"

namespace verbeam::cuda {

struct Transfer {
  char* to;
  const char* from;
  size_t bytes;
};

// Copies from a GPU to the host after the stream's work, and waits. It needs only NVIDIA's driver,
// of any version, so it works where our kernels and the CUDA runtime do not. Throws Unusable.
void download_by_driver(int number, StreamHandle stream, std::span<const Transfer> transfers);

}  // namespace verbeam::cuda

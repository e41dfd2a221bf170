#pragma once

#include "cuda/device.h"
#include "search/writer.h"

namespace verbeam::cuda {

// The setup's rules over the device's copies of their tables, each of which is uploaded once.
Rules rules_on(Device& device, const Setup& setup, StreamHandle stream);

}  // namespace verbeam::cuda

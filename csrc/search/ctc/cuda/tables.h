#pragma once

#include "cuda/device.h"
#include "search/writer.h"

namespace verbeam::cuda {

// Whether this batch should carry a boost list in its input. A copy that stays on the device costs
// an allocation, a wait and a free, which pays only if the list is large or keeps coming back.
bool choose_to_carry(const Boost& boost);
size_t carried_bytes(const Boost& boost);
void write_carried(const Boost& boost, char* to);

// The setup's rules over the device's copies of their tables, each of which is uploaded once.
// `carried` is null, or where the device will find the boost list.
Rules rules_on(Device& device, const Setup& setup, char* carried, StreamHandle stream);

}  // namespace verbeam::cuda

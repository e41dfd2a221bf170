#pragma once

#include <vector>

#include "cuda/device.h"
#include "emissions/emissions.h"

namespace verbeam {

// A view of `emissions` on the host: the same, or a copy from the device in `storage`.
Emissions fetch(const cuda::Device& device, const Emissions& emissions, std::vector<char>& storage);

}  // namespace verbeam

#pragma once

#include <span>
#include <vector>

#include "emissions/emissions.h"
#include "verbeam/verbeam.h"

namespace verbeam::capi {

// Views the caller's values. Rejects a description that cannot be right.
Emissions borrowed(const verbeam_emissions& given);
std::vector<Emissions> borrowed(std::span<const verbeam_emissions> batch);

}  // namespace verbeam::capi

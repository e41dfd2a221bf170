#pragma once

#include "text/en/readings/normalizer.h"

namespace verbeam::text {

// With the word lists in tables/. It is built on first use, and lasts as long as the process.
const Normalizer& english();

}  // namespace verbeam::text

#pragma once

#include <span>

#include "search/ctc/decoder.h"

namespace verbeam {

// What the LM, the other scores and any boost add to a path that emits these tokens.
double language_score(const Decoder& decoder, const Boost* boost,
                      std::span<const TimedToken> tokens);

}  // namespace verbeam

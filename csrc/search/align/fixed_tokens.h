#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace verbeam::align {

// Fills `path` with each frame's label on the best path that spells exactly these targets. `values`
// has a row of `columns` for each of its frames, and is float or double, in which scores are
// summed. Time grows with frames times targets, and memory with targets times the root of the
// frames.
template <class Value>
void align_fixed_tokens(const Value* values, size_t columns, std::span<const int64_t> targets,
                        int64_t blank, std::span<int64_t> path);

}  // namespace verbeam::align

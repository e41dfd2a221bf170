#pragma once

#include <cstddef>
#include <string_view>

namespace verbeam::text {

// See Language::rank_of.
size_t english_rank(std::string_view word);

}  // namespace verbeam::text

#include "capi/emissions.h"

#include <algorithm>
#include <cstdlib>

#include "base/for_item.h"
#include "emissions/placement.h"

namespace verbeam::capi {

static_assert(static_cast<int>(DType::kFloat32) == VERBEAM_FLOAT32 &&
              static_cast<int>(DType::kFloat16) == VERBEAM_FLOAT16 &&
              static_cast<int>(DType::kBFloat16) == VERBEAM_BFLOAT16);

Emissions borrowed(const verbeam_emissions& given) {
  if (given.type < VERBEAM_FLOAT32 || given.type > VERBEAM_BFLOAT16) {
    reject("the emissions' type must be VERBEAM_FLOAT32, VERBEAM_FLOAT16 or VERBEAM_BFLOAT16, not ",
           given.type);
  }
  if (given.memory != VERBEAM_HOST && given.memory != VERBEAM_CUDA) {
    reject("the emissions' memory must be VERBEAM_HOST or VERBEAM_CUDA, not ", given.memory);
  }
  if (given.frames && !given.data) reject("the emissions' `data` is NULL");
  if (given.frames > PTRDIFF_MAX)
    reject("`frames` is ", given.frames, "; is it a negative number?");
  Emissions emissions{static_cast<const char*>(given.data), given.frames, given.columns};
  emissions.dtype = static_cast<DType>(given.type);
  const ptrdiff_t value_size = size_of(emissions.dtype);
  emissions.token_stride = given.column_stride ? given.column_stride : value_size;
  emissions.frame_stride =
      given.frame_stride ? given.frame_stride : given.columns * emissions.token_stride;
  // Strides that count values would go unnoticed, and read overlapping rows.
  const auto [inner, outer] =
      std::minmax({std::abs(emissions.token_stride), std::abs(emissions.frame_stride)});
  const size_t inner_count =
      inner == std::abs(emissions.token_stride) ? given.columns : given.frames;
  const bool rows_overlap =
      inner < value_size || static_cast<size_t>(outer) <= (inner_count - 1) * inner;
  if (given.columns > 1 &&
      (given.frames > 1 ? rows_overlap : std::abs(emissions.token_stride) < value_size)) {
    reject("with strides of ", emissions.frame_stride, " and ", emissions.token_stride,
           " the emissions' values overlap; strides are in bytes");
  }
  if (given.memory == VERBEAM_CUDA) {
    if (given.cuda_device < 0) reject("there is no CUDA device ", given.cuda_device);
    emissions.device = given.cuda_device;
    emissions.stream = reinterpret_cast<uintptr_t>(given.cuda_stream);
    check_alignment(emissions);
  }
  return emissions;
}

std::vector<Emissions> borrowed(std::span<const verbeam_emissions> batch) {
  std::vector<Emissions> items;
  items.reserve(batch.size());
  for (const verbeam_emissions& given : batch) {
    for_item(items.size(), [&] {
      items.push_back(borrowed(given));
      check_same_place(items.back(), items.front());
    });
  }
  return items;
}

}  // namespace verbeam::capi

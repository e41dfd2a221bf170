#include "emissions/fetch.h"

#include <cstdlib>

namespace verbeam {
namespace {

// Copying this much takes about as long as starting another copy.
constexpr ptrdiff_t kSkippedBytes = 1 << 16;

}  // namespace

Emissions fetch(const cuda::Device& device, const Emissions& emissions,
                std::vector<char>& storage) {
  Emissions fetched = emissions;
  fetched.device = kHost;
  if (emissions.device == kHost || emissions.frames == 0) return fetched;
  // Lines run along the axis with the shorter stride. Strides may be negative.
  const bool by_frame = std::abs(emissions.frame_stride) >= std::abs(emissions.token_stride);
  const auto lines = static_cast<ptrdiff_t>(by_frame ? emissions.frames : emissions.tokens);
  const auto values = static_cast<ptrdiff_t>(by_frame ? emissions.tokens : emissions.frames);
  ptrdiff_t& line_stride = by_frame ? fetched.frame_stride : fetched.token_stride;
  ptrdiff_t low = 0, high = size_of(emissions.dtype);
  const auto extend = [&](ptrdiff_t span) { (span < 0 ? low : high) += span; };
  extend((values - 1) * (by_frame ? emissions.token_stride : emissions.frame_stride));
  // With time first, the rest of the batch lies between an item's frames.
  const bool has_gaps = std::abs(line_stride) > high - low + kSkippedBytes;
  if (!has_gaps) extend((lines - 1) * line_stride);
  const auto bytes = static_cast<size_t>(high - low);
  std::vector<cuda::Transfer> transfers(has_gaps ? lines : 1);
  storage.resize(transfers.size() * bytes);
  for (ptrdiff_t line = 0; line < std::ssize(transfers); ++line) {
    transfers[line] = {&storage[line * bytes], emissions.data + line * line_stride + low, bytes};
  }
  device.download(transfers, emissions.stream);
  if (has_gaps) line_stride = high - low;
  fetched.data = storage.data() - low;
  return fetched;
}

}  // namespace verbeam

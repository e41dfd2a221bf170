#include "text/tagger/windows.h"

#include <algorithm>

namespace verbeam::formatting {

Windows::Windows(std::span<const std::string_view> keys, Reach reach, const Filter& needed) {
  if (keys.empty()) return;
  const size_t count = (keys.size() + reach.core - 1) / reach.core;
  core_size_ = (keys.size() + count - 1) / count;
  for (size_t begin = 0; begin < keys.size(); begin += core_size_) {
    const size_t end = std::min(keys.size(), begin + core_size_);
    cores_.push_back(nullptr);
    if (!needed(begin, end)) continue;
    const size_t first = begin - std::min(begin, reach.margin);
    const size_t size = std::min(keys.size(), end + reach.margin) - first;
    Decision* decisions =
        store_.emplace_back(std::make_unique_for_overwrite<Decision[]>(size)).get();
    windows_.push_back({keys.subspan(first, size), decisions});
    cores_.back() = decisions + (begin - first);
  }
}

}  // namespace verbeam::formatting

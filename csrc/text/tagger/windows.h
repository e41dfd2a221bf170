#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "text/tagger/decisions.h"

namespace verbeam::formatting {

// A text cut into overlapping windows, with the room for a network's decisions on each.
class Windows {
 public:
  // Whether the words [first, last) need decisions.
  using Filter = std::function<bool(size_t first, size_t last)>;

  Windows() = default;
  // `keys` must outlive this.
  Windows(std::span<const std::string_view> keys, Reach reach, const Filter& needed);

  // For the network to fill.
  const std::vector<Window>& windows() const { return windows_; }
  // Null for a word whose window was not needed.
  const Decision* decision(size_t word) const {
    const Decision* core = cores_.empty() ? nullptr : cores_[word / core_size_];
    return core ? core + word % core_size_ : nullptr;
  }

 private:
  size_t core_size_ = 1;
  std::vector<Window> windows_;
  std::vector<const Decision*> cores_;
  std::vector<std::unique_ptr<Decision[]>> store_;
};

}  // namespace verbeam::formatting

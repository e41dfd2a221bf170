#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace verbeam {

// Finds the hypotheses of one frame by their keys.
class KeyPlaces {
  // Stamps only rise, so no frame has to clear the table.
  struct Slot {
    uint64_t key, stamp;
  };

 public:
  // By value, so that a loop keeps it in registers.
  struct Table {
    Slot* slots;
    size_t mask;
    uint64_t first_stamp;

    // The place that the key has, which is `fresh` if it had none.
    size_t place_of(uint64_t key, size_t fresh) const {
      for (size_t at = key;; ++at) {
        Slot& slot = slots[at & mask];
        if (slot.stamp < first_stamp) {
          slot = {key, first_stamp + fresh};
          return fresh;
        }
        if (slot.key == key) return slot.stamp - first_stamp;
      }
    }
  };

  // For up to this many places.
  Table empty_table(size_t places) {
    if (places > capacity_) [[unlikely]] {
      grow(places);
    }
    table_.first_stamp += capacity_;
    return table_;
  }

  // A search with a huge beam must not leave the next one a table that misses the cache.
  void shrink() {
    if (capacity_ > 4 * kFirstCapacity) *this = {};
  }

 private:
  static constexpr size_t kFirstCapacity = 128, kSlotsPerPlace = 4;

  __attribute__((noinline)) void grow(size_t places) {
    const size_t capacity = std::max(std::bit_ceil(places), kFirstCapacity);
    slots_.assign(kSlotsPerPlace * capacity, {});
    capacity_ = capacity;
    table_ = {slots_.data(), slots_.size() - 1, 0};
  }

  std::vector<Slot> slots_;
  size_t capacity_ = 0;
  Table table_{};
};

}  // namespace verbeam

// The CPU search's containers for one frame.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "search/hypothesis.h"

namespace verbeam {

struct Candidate {
  Move move;
  uint64_t key;
  const Hypothesis* from;
  uint32_t survivor;  // its rank in the frame
  Score gain;         // from log_add
};

// The candidates of one frame, by key.
class CandidateSet {
 public:
  CandidateSet() { grow(); }

  void clear() {
    size = 0;
    ++generation_;
  }

  // The candidate with this key; `added` tells whether it is new, with nothing else set.
  Candidate& find(uint64_t key, bool& added) {
    if (size == capacity_) [[unlikely]] {
      grow();
    }
    Slot& slot = slot_for(key);
    added = slot.generation != generation_;
    if (added) {
      slot = {generation_, size++};
      items[slot.index].key = key;
    }
    return items[slot.index];
  }

  // A search with a huge beam must not leave the next one a table that misses the cache.
  __attribute__((noinline)) void shrink() {
    if (capacity_ > 4 * kFirstCapacity) *this = CandidateSet();
  }

  std::vector<Candidate> items;
  uint32_t size = 0;

 private:
  static constexpr uint32_t kFirstCapacity = 128;
  struct Slot {
    uint64_t generation;
    uint32_t index;
  };

  Slot& slot_for(uint64_t key) {
    for (size_t at = key;; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.generation != generation_ || items[slot.index].key == key) return slot;
    }
  }

  __attribute__((noinline)) void grow() {
    capacity_ = std::max(2 * capacity_, kFirstCapacity);
    items.resize(capacity_);
    slots_.assign(size_t{4} * capacity_, {});
    mask_ = slots_.size() - 1;
    for (uint32_t index = 0; index < size; ++index) {
      slot_for(items[index].key) = {generation_, index};
    }
  }

  std::vector<Slot> slots_;
  size_t mask_ = 0;
  uint32_t capacity_ = 0;
  uint64_t generation_ = 1;
};

// A rising score that `beam_size` different candidates are known to reach, from a histogram.
class CrowdFloor {
 public:
  CrowdFloor(Score margin, uint32_t beam_size)
      : lowest_(-margin),
        shift_(std::bit_width(static_cast<uint32_t>(margin + kNat) / kBins)),
        beam_size_(beam_size) {}

  Score value() const { return value_; }

  // For a new candidate whose score is at least value().
  void add(Score score) {
    if (score < lowest_) return;
    ++counts_[std::min((score - lowest_) >> shift_, kBins - 1)];
    if (++at_or_above_ < beam_size_) return;
    while (at_or_above_ - counts_[bin_] >= beam_size_) at_or_above_ -= counts_[bin_++];
    value_ = lowest_ + (bin_ << shift_);
  }

 private:
  static constexpr int kBins = 128;

  const Score lowest_;
  const int shift_;
  const uint32_t beam_size_;
  uint32_t counts_[kBins] = {};
  uint32_t at_or_above_ = 0;
  int bin_ = 0;
  Score value_ = INT32_MIN;
};

}  // namespace verbeam

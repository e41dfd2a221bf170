// The CUDA pruning kernels. They keep the same survivors, in the same order, as the CPU's.
#pragma once

#include <cmath>

#include "search/ctc/cuda/launch.h"

namespace verbeam::cuda {

// A lane with a frame to itself, in place of a whole warp.
struct LoneLane {
  static constexpr uint32_t lane = 0;

  template <class T>
  VERBEAM_HD T max(T value) const {
    return value;
  }
  template <class T>
  VERBEAM_HD T min(T value) const {
    return value;
  }
  template <class T>
  VERBEAM_HD T sum(T value) const {
    return value;
  }
  template <class T>
  VERBEAM_HD T broadcast(T value, uint32_t) const {
    return value;
  }
};

// One lane's share of a row: every kSharers-th aligned 16 bytes, and of the values around them.
template <DType kType, uint32_t kSharers>
class RowShare {
 public:
  VERBEAM_KERNEL RowShare(const Emissions& emissions, uint32_t frame, uint32_t lane)
      : row_(emissions.row(frame)), stride_(emissions.token_stride), lane_(lane) {
    const auto tokens = static_cast<uint32_t>(emissions.tokens);
    const auto to_alignment = static_cast<uint32_t>(-reinterpret_cast<uintptr_t>(row_) % 16);
    head_ = stride_ == kSize ? smaller(to_alignment / kSize, tokens) : tokens;
    vectors_ = (tokens - head_) / kPerVector;
    loose_ = tokens - vectors_ * kPerVector;
  }

  // Calls visit(token, value), with kInFlight loads started before the first is used.
  template <uint32_t kInFlight, class Visit>
  VERBEAM_KERNEL void each(Visit visit) const {
    for (uint32_t first = lane_; first < vectors_; first += kInFlight * kSharers) {
      const auto* body = reinterpret_cast<const Vector*>(row_ + head_ * kSize);
      Vector loaded[kInFlight] = {};
      VERBEAM_UNROLL
      for (uint32_t i = 0; i < kInFlight; ++i) {
        if (first + i * kSharers < vectors_) loaded[i] = body[first + i * kSharers];
      }
      VERBEAM_UNROLL
      for (uint32_t i = 0; i < kInFlight; ++i) {
        if (first + i * kSharers >= vectors_) break;
        VERBEAM_UNROLL
        for (uint32_t at = 0; at < kPerVector; ++at) {
          visit(head_ + (first + i * kSharers) * kPerVector + at,
                decode_value(loaded[i].words[at * kSize / 4] >> at * kSize % 4 * 8, kType));
        }
      }
    }
    for (uint32_t index = lane_; index < loose_; index += kSharers) {
      const uint32_t token = index < head_ ? index : index + vectors_ * kPerVector;
      const char* value = row_ + static_cast<ptrdiff_t>(token) * stride_;
      visit(token, decode_value(kSize == 4 ? *reinterpret_cast<const uint32_t*>(value)
                                           : *reinterpret_cast<const uint16_t*>(value),
                                kType));
    }
  }

 private:
  static constexpr uint32_t kSize = kType == DType::kFloat32 ? 4 : 2;
  static constexpr uint32_t kPerVector = 16 / kSize;
  struct alignas(16) Vector {
    uint32_t words[4];
  };

  const char* row_;
  ptrdiff_t stride_;
  uint32_t lane_, head_, vectors_, loose_;
};

// An integer that orders as the float's bits do. Its own inverse.
VERBEAM_HD int32_t ordered_bits(int32_t bits) { return bits ^ (bits >> 31 & INT32_MAX); }

template <class Group>
VERBEAM_KERNEL float highest(Group& group, float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return float_from_bits(ordered_bits(group.max(ordered_bits(bits))));
}

// Errs toward true: the host has the last word.
template <class Group, class Share>
VERBEAM_KERNEL bool sums_to_one(Group& group, const Share& share, float best) {
  constexpr float kSlack = 0.03f;
  if (best <= 0 || best > 1 + kSlack) return false;
  float sum = 0;
  share.template each<1>([&](uint32_t, float value) { sum += value < 0 ? 2 : value; });
  const Score total = group.sum(round_to_score(smaller(sum, 2.0f)));
  return total > round_to_score(1 - kSlack) && total < round_to_score(1 + kSlack);
}

// Each lane holds the first of its survivors, and looks for its next when the group takes that.
// Few survive, so the row is read from memory once and needs no room for sorting.
template <DType kType, uint32_t kSharers, class Warp, class Group>
VERBEAM_KERNEL void prune_frame(Warp& warp, Group& group, Item& item, PruneRule rule,
                                uint32_t frame) {
  const RowShare<kType, kSharers> share(item.emissions, frame, group.lane);
  float peak = -INFINITY;
  bool has_nan = false;
  share.template each<4>([&](uint32_t, float value) {
    peak = fmaxf(peak, value);
    has_nan |= value != value;
  });
  const float best = highest(group, has_nan ? INFINITY : peak);
  PrunedFrame pruned{{0, 0}, best, 0};
  if (fabsf(best) <= kLargestEmission) {
    const float floor = rule.floor(best);
    uint64_t next = UINT64_MAX;  // ascends as ranks_before() does
    uint32_t left = 0;
    const auto look_from = [&](uint64_t lowest) {
      share.template each<1>([&](uint32_t token, float value) {
        if (value < floor) return;
        const uint64_t key =
            static_cast<uint64_t>(-survivor_of(token, value, best).score) << 32 | token;
        if (key < lowest) return;
        next = smaller(next, key);
        ++left;
      });
    };
    if (peak >= floor) look_from(0);
    pruned.count = smaller(group.sum(left), rule.max_tokens);
    uint64_t place = 0;
    if (pruned.count > 1) {
      if (group.lane == 0) place = warp.add(item.survivors_wanted, uint64_t{pruned.count});
      place = group.broadcast(place, 0);
      pruned.sole.token = static_cast<uint32_t>(place);
    }
    const bool fits = pruned.count == 1 || place + pruned.count <= item.room.survivors;
    for (uint32_t rank = 0; fits && rank < pruned.count; ++rank) {
      const uint64_t key = group.min(next);
      const Survivor survivor{-static_cast<Score>(key >> 32), static_cast<uint32_t>(key)};
      if (pruned.count == 1) {
        pruned.sole = survivor;
      } else if (key == next) {
        item.survivors[place + rank] = survivor;
        const bool more = left > 1 && rank + 1 < pruned.count;
        next = UINT64_MAX;
        left = 0;
        if (more) look_from(key + 1);
      }
    }
    if (sums_to_one(group, share, best)) pruned.count |= kSumsToOne;
  }
  if (group.lane == 0) item.frames[frame] = pruned;
}

template <uint32_t kSharers, class Warp, class Group>
VERBEAM_KERNEL void prune_frames(Warp& warp, Group& group, const Launch& launch, uint32_t tile,
                                 uint32_t first, uint32_t count) {
  Item& item = launch.items[launch.tile_items[tile]];
  const PruneRule rule = item.rules->prune_rule();
  const DType dtype = item.emissions.dtype;
  first += (tile - item.first_tile) * kTileFrames;
  const uint32_t end = smaller(first + count, static_cast<uint32_t>(item.emissions.frames));
  for (uint32_t frame = first; frame < end; ++frame) {
    if (dtype == DType::kFloat32) {
      prune_frame<DType::kFloat32, kSharers>(warp, group, item, rule, frame);
    } else if (dtype == DType::kFloat16) {
      prune_frame<DType::kFloat16, kSharers>(warp, group, item, rule, frame);
    } else {
      prune_frame<DType::kBFloat16, kSharers>(warp, group, item, rule, frame);
    }
  }
}

// A warp for each tile and a lane for each frame.
template <class Warp>
VERBEAM_KERNEL void prune_narrow(Warp& warp, const Launch& launch, uint32_t index) {
  LoneLane alone;
  prune_frames<1>(warp, alone, launch, index, warp.lane, 1);
}

// Launch::warps_per_tile warps for each tile, and a whole warp for each frame.
template <class Warp>
VERBEAM_KERNEL void prune_wide(Warp& warp, const Launch& launch, uint32_t index) {
  const uint32_t count = kTileFrames / launch.warps_per_tile;
  prune_frames<kLanes>(warp, warp, launch, index / launch.warps_per_tile,
                       index % launch.warps_per_tile * count, count);
}

VERBEAM_HD uint32_t count_of(const PrunedFrame& frame) { return frame.count & ~kSumsToOne; }

VERBEAM_HD const Survivor* survivors_of(const PrunedFrame& frame, const Survivor* of_item) {
  return count_of(frame) == 1 ? &frame.sole : of_item + frame.sole.token;
}

// Tells whether a pruned item can be searched, counts its survivors and sums its best values.
template <class Warp>
VERBEAM_KERNEL Report survey(Warp& warp, const Item& item) {
  const auto frames = static_cast<uint32_t>(item.emissions.frames);
  int64_t best_total = 0;
  uint32_t count = 0;
  bool unusable = false, logarithmic = frames == 0;
  for (uint32_t at = warp.lane; at < frames; at += kLanes) {
    const PrunedFrame frame = item.frames[at];
    unusable |= frame.count == 0;
    logarithmic |= !(frame.count & kSumsToOne);
    count += count_of(frame);
    best_total += best_as_score(frame.count ? frame.best : 0);
  }
  Report report{warp.sum(best_total), warp.sum(count), 0, kNoToken, Status::kDone};
  if (item.survivors_wanted > item.room.survivors) report.status = Status::kNeedsRoom;
  if (warp.ballot(unusable) || !warp.ballot(logarithmic)) report.status = Status::kSuspect;
  return report;
}

// The host reads an item's output as soon as its status changes, so that goes last.
template <class Warp>
VERBEAM_KERNEL void publish(Warp& warp, Report report, Report& to_host) {
  const Status status = report.status;
  report.status = Status::kPending;
  if (warp.lane == 0) to_host = report;
  warp.sync_with_host();
  if (warp.lane == 0) const_cast<volatile Status&>(to_host.status) = status;
}

// Lays them out as a PrunedView.
template <class Warp>
VERBEAM_KERNEL void send_survivors(Warp& warp, const Item& item, uint32_t total) {
  auto* survivors = reinterpret_cast<Survivor*>(item.output);
  auto* ends = reinterpret_cast<uint32_t*>(survivors + total);
  uint32_t written = 0;
  for (uint32_t first = 0; first < item.emissions.frames; first += kTileFrames) {
    const uint32_t at = first + warp.lane;
    const PrunedFrame frame = at < item.emissions.frames ? item.frames[at] : PrunedFrame{};
    const uint32_t count = count_of(frame);
    uint32_t end = count;
    for (uint32_t span = 1; span < kLanes; span *= 2) {
      const uint32_t earlier = warp.broadcast(end, (warp.lane - span) % kLanes);
      if (warp.lane >= span) end += earlier;
    }
    end += written;
    if (count) ends[at] = end;
    for (uint32_t rank = 0; rank < count; ++rank) {
      survivors[end - count + rank] =
          count == 1 ? frame.sole : item.survivors[frame.sole.token + rank];
    }
    written = warp.broadcast(end, kLanes - 1);
  }
}

// A warp for each item.
template <class Warp>
VERBEAM_KERNEL void pack(Warp& warp, const Launch& launch, uint32_t index) {
  const Item item = launch.items[index];
  const Report report = survey(warp, item);
  if (report.status == Status::kDone) send_survivors(warp, item, report.count);
  publish(warp, report, launch.reports[index]);
}

}  // namespace verbeam::cuda

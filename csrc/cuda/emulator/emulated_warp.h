#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include "cuda/warp.h"

namespace verbeam::cuda {

class EmulatedWarp;

// Runs 32 lanes on one thread, each on its own stack. Between barriers they run in a new order
// each time, and they change places at atomic operations, so a missing barrier changes results.
class LaneScheduler {
 public:
  enum class Call : uint8_t { kSync, kBallot, kMatch, kBroadcast, kMax, kMin, kSum, kExit, kNone };
  using Values = std::array<uint64_t, kLanes>;

  LaneScheduler();
  ~LaneScheduler();

  // Throws if the lanes disagree about their next collective call.
  void run(const std::function<void(EmulatedWarp&)>& kernel);

  // For lanes: waits for all to make this call, and returns every lane's value.
  const Values& meet(Call call, uint64_t value);
  void maybe_yield();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The host's counterpart of GpuWarp.
class EmulatedWarp {
 public:
  using Call = LaneScheduler::Call;

  EmulatedWarp(LaneScheduler& scheduler, uint32_t number) : lane(number), scheduler_(scheduler) {}

  const uint32_t lane;

  void sync() { scheduler_.meet(Call::kSync, 0); }
  void sync_with_host() { sync(); }

  uint32_t ballot(bool vote) {
    return reduce(Call::kBallot, uint32_t{vote} << lane, std::bit_or{});
  }

  uint32_t match(uint64_t key) {
    const LaneScheduler::Values& keys = scheduler_.meet(Call::kMatch, key);
    uint32_t same = 0;
    for (uint32_t at = 0; at < kLanes; ++at) same |= uint32_t{keys[at] == key} << at;
    return same;
  }

  template <class T>
  T broadcast(T value, uint32_t from_lane) {
    return static_cast<T>(scheduler_.meet(Call::kBroadcast, value).at(from_lane));
  }

  template <class T>
  T max(T value) {
    return reduce(Call::kMax, value, [](T a, T b) { return larger(a, b); });
  }

  template <class T>
  T min(T value) {
    return reduce(Call::kMin, value, [](T a, T b) { return smaller(a, b); });
  }

  template <class T>
  T sum(T value) {
    return reduce(Call::kSum, value, std::plus{});
  }

  template <class T>
  T add(T& total, T term) {
    scheduler_.maybe_yield();
    const T before = std::exchange(total, total + term);
    scheduler_.maybe_yield();
    return before;
  }

  uint32_t compare_and_swap(uint32_t& cell, uint32_t expected, uint32_t value) {
    scheduler_.maybe_yield();
    const uint32_t before = std::exchange(cell, cell == expected ? value : cell);
    scheduler_.maybe_yield();
    return before;
  }

  template <class T>
  static T* in_global(T* pointer) {
    return pointer;
  }

  static uint32_t count_bits(uint32_t bits) { return std::popcount(bits); }
  static uint32_t lowest_bit(uint32_t bits) { return std::countr_zero(bits); }

 private:
  template <class T, class Combine>
  T reduce(Call call, T value, Combine combine) {
    const LaneScheduler::Values& values = scheduler_.meet(call, static_cast<uint64_t>(value));
    T result = static_cast<T>(values[0]);
    for (uint32_t at = 1; at < kLanes; ++at) result = combine(result, static_cast<T>(values[at]));
    return result;
  }

  LaneScheduler& scheduler_;
};

}  // namespace verbeam::cuda

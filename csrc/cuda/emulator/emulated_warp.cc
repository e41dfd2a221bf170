// The fortified longjmp refuses to change stacks, and swapcontext makes a system call each time.
#undef _FORTIFY_SOURCE
#ifdef __APPLE__
#define _XOPEN_SOURCE 700
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

#include "cuda/emulator/emulated_warp.h"

#include <setjmp.h>
#include <ucontext.h>

#include <random>
#include <stdexcept>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace verbeam::cuda {
namespace {

constexpr size_t kStackBytes = 256 << 10;

struct Fiber {
  jmp_buf place;
  const void* stack = nullptr;  // these two are for AddressSanitizer
  size_t stack_bytes = 0;
};

void announce_leaving([[maybe_unused]] const Fiber& to, [[maybe_unused]] void** token) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(token, to.stack, to.stack_bytes);
#endif
}

void announce_arrival([[maybe_unused]] Fiber& from, [[maybe_unused]] void* token) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(token, &from.stack, &from.stack_bytes);
#endif
}

// Goes on at `start`, or else where `to` left off. Only `to` ever switches back.
__attribute__((noinline)) void switch_fiber(Fiber& from, Fiber& to,
                                            const ucontext_t* start = nullptr) {
  void* token = nullptr;
  if (!_setjmp(from.place)) {
    announce_leaving(to, &token);
    if (start) setcontext(start);
    _longjmp(to.place, 1);
  }
  announce_arrival(to, token);
}

}  // namespace

struct LaneScheduler::State {
  struct Lane {
    Fiber fiber;
    std::unique_ptr<char[]> stack{new char[kStackBytes]};
    Call call = Call::kNone;
  };

  static inline thread_local LaneScheduler* starting;

  static void lane_main() {
    LaneScheduler& scheduler = *starting;
    State& state = *scheduler.state_;
    announce_arrival(state.host, nullptr);
    EmulatedWarp warp(scheduler, state.running);
    for (;;) {
      scheduler.meet(Call::kExit, 0);
      (*state.kernel)(warp);
    }
  }

  void start_lanes(LaneScheduler& scheduler) {
    starting = &scheduler;
    for (running = 0; running < kLanes; ++running) {
      Lane& lane = lanes[running];
      ucontext_t start;
      getcontext(&start);
      start.uc_stack.ss_sp = lane.stack.get();
      start.uc_stack.ss_size = lane.fiber.stack_bytes = kStackBytes;
      start.uc_link = nullptr;
      lane.fiber.stack = lane.stack.get();
      makecontext(&start, lane_main, 0);
      switch_fiber(host, lane.fiber, &start);
    }
  }

  void run_to_barrier() {
    std::array<uint32_t, kLanes> waiting;
    std::iota(waiting.begin(), waiting.end(), 0);
    for (uint32_t left = kLanes; left > 0;) {
      uint32_t& chosen = waiting[uint64_t{random()} * left >> 31];
      Lane& lane = lanes[running = chosen];
      lane.call = Call::kNone;
      switch_fiber(host, lane.fiber);
      if (lane.call != Call::kNone) chosen = waiting[--left];
    }
    met = given;
  }

  Fiber host;
  std::array<Lane, kLanes> lanes;
  Values given{}, met{};
  uint32_t running = 0;
  const std::function<void(EmulatedWarp&)>* kernel = nullptr;
  std::minstd_rand random;  // of 31 bits
};

LaneScheduler::LaneScheduler() : state_(std::make_unique<State>()) { state_->start_lanes(*this); }

LaneScheduler::~LaneScheduler() = default;

void LaneScheduler::run(const std::function<void(EmulatedWarp&)>& kernel) {
  State& state = *state_;
  state.kernel = &kernel;
  do {
    state.run_to_barrier();
    for (const State::Lane& lane : state.lanes) {
      if (lane.call == state.lanes[0].call) continue;
      state.start_lanes(*this);
      throw std::logic_error("the lanes of a warp made different collective calls");
    }
  } while (state.lanes[0].call != Call::kExit);
}

const LaneScheduler::Values& LaneScheduler::meet(Call call, uint64_t value) {
  State& state = *state_;
  State::Lane& lane = state.lanes[state.running];
  lane.call = call;
  state.given[state.running] = value;
  switch_fiber(lane.fiber, state.host);
  return state.met;
}

void LaneScheduler::maybe_yield() {
  if (state_->random() & 1024) meet(Call::kNone, 0);
}

}  // namespace verbeam::cuda

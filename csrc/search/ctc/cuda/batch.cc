// A launch is one copy to the device and two kernels. They write their results straight into pinned
// memory, and the host takes up each item as it ends, while longer ones are still being searched.
#include "search/ctc/cuda/batch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/stopwatch.h"
#include "base/thread_pool.h"
#include "search/ctc/cuda/audit.h"
#include "search/ctc/cuda/kernels.h"
#include "search/ctc/cuda/tables.h"

namespace verbeam::cuda {
namespace {

// Rows up to this long are pruned by a lane each.
constexpr size_t kNarrowBytes = 256;
// Enough warps to fill any GPU. With fewer, the tiles are shared more finely.
constexpr size_t kBusyWarps = 1 << 15;
constexpr int kMostSpareLevels = 3;
constexpr size_t kItemsPerTurn = 16;
// Between looks at a launch's reports. Each also asks the driver, whose lock other threads need.
constexpr double kPollSeconds = 10e-6;

using Boosts = std::unordered_set<const Boost*>;

// Adds its lifetime to a count.
struct Timed {
  std::atomic<uint64_t>& nanoseconds;
  Stopwatch watch = {};

  ~Timed() { nanoseconds += static_cast<uint64_t>(1e9 * watch.seconds()); }
};

// Hands out parts of a buffer. With no buffer behind it, it measures.
struct Region {
  uintptr_t base = 0;
  size_t used = 0;

  template <class T>
  T* take(size_t count) {
    const uintptr_t start = base + used;
    used += (count * sizeof(T) + 15) / 16 * 16;
    return reinterpret_cast<T*>(start);
  }
};

struct Size {
  Region input;   // on the device, copied from the same place in the pinned memory
  Region work;    // on the device
  Region output;  // pinned
  size_t items = 0, tiles = 0;

  // The arrays at the start of the input and the output.
  size_t input_bytes() const { return input.used + items * sizeof(Item) + tiles * 4 + 32; }
  size_t output_bytes() const { return output.used + items * sizeof(Report); }
  size_t bytes() const { return 2 * input_bytes() + work.used + output_bytes(); }
};

struct Layout : Size {
  const Boosts& carried;
  std::unordered_map<const Boost*, char*> places = {};  // in the input, of those in this launch
  const Setup* setup = nullptr;  // the latest, whose rules the next item may share
  const Rules* rules = nullptr;
};

Boosts boosts_to_carry(const Batch& batch) {
  Boosts boosts;
  if (batch.goal == Goal::kSurvivors) return boosts;
  for (const Task& task : batch.tasks) {
    if (task.setup->boost) boosts.insert(task.setup->boost);
  }
  std::erase_if(boosts, [](const Boost* boost) { return !choose_to_carry(*boost); });
  return boosts;
}

// At level 4, real speech seldom needs more.
Room room_for(const Task& task, int level) {
  const Rules& rules = task.setup->rules;
  const double scale = static_cast<double>(uint64_t{1} << level) / 16;
  const auto frames = static_cast<double>(task.emissions->frames);
  const double beam = rules.beam_size;
  const auto tokens =
      static_cast<double>(std::min<size_t>(rules.max_tokens, task.emissions->tokens));
  const double held = task.beam ? static_cast<double>(task.beam->steps.size()) : 1;
  // No work space has room for the upper limit, so such an item goes to the host.
  const auto count = [](double wanted) { return static_cast<uint32_t>(std::min(wanted, 0x1p30)); };
  return {count(std::min(frames * tokens, (4 * frames + 8 * tokens) * scale)),
          count(held + 1 + beam * std::min(frames, (frames / 6 + 16) * scale)),
          count(16 * std::max(beam, 8.0) * scale)};
}

Item lay_out(const Task& task, Goal goal, int level, Layout& layout) {
  Item item{};
  Emissions& emissions = item.emissions = *task.emissions;
  const size_t frames = emissions.frames;
  if (emissions.device == kHost) {
    emissions.token_stride = size_of(emissions.dtype);
    emissions.frame_stride = static_cast<ptrdiff_t>(emissions.tokens) * emissions.token_stride;
    emissions.data = layout.input.take<char>(frames * emissions.frame_stride);
  }
  if (std::exchange(layout.setup, task.setup) != task.setup) {
    layout.rules = layout.input.take<Rules>(1);
    const Boost* boost = task.setup->boost;
    if (layout.carried.contains(boost) && !layout.places.contains(boost)) {
      layout.places[boost] = layout.input.take<char>(carried_bytes(*boost));
    }
  }
  item.rules = layout.rules;
  item.room = room_for(task, level);
  item.first_tile = static_cast<uint32_t>(layout.tiles);
  layout.tiles += (frames + kTileFrames - 1) / kTileFrames;
  ++layout.items;
  item.frames = layout.work.take<PrunedFrame>(frames);
  item.survivors = layout.work.take<Survivor>(item.room.survivors);
  if (goal == Goal::kSurvivors) {
    item.output = layout.output.take<char>((frames + item.room.survivors) * sizeof(Survivor) +
                                           frames * sizeof(uint32_t));
    return item;
  }
  if (const Beam* beam = task.beam) {
    item.resume = {layout.input.take<Hypothesis>(beam->hypotheses.size()),
                   layout.input.take<Step>(beam->steps.size()),
                   static_cast<uint32_t>(beam->hypotheses.size()),
                   static_cast<uint32_t>(beam->steps.size()),
                   beam->frames,
                   beam->settled_token};
  }
  const size_t beam_size = task.setup->rules.beam_size;
  item.steps = layout.work.take<Step>(item.room.steps);
  item.hypotheses = layout.work.take<Hypothesis>(2 * beam_size);
  item.candidates = layout.work.take<Candidate>(item.room.candidates);
  item.table = layout.work.take<uint32_t>(table_size(item.room.candidates));
  if (goal == Goal::kBestPath) {
    item.trail = layout.work.take<uint32_t>(frames + 2);
    item.output = layout.output.take<char>((frames + 2) * sizeof(Step));
  } else {
    item.output = layout.output.take<char>(
        beam_size * sizeof(Hypothesis) + (item.room.steps - item.resume.step_count) * sizeof(Step));
  }
  return item;
}

// Whether the results that a report claims lie within the item's output.
bool fits_output(const Report& report, const Item& item, const Task& task, Goal goal) {
  if (goal == Goal::kSurvivors) return report.count <= item.emissions.frames + item.room.survivors;
  if (goal == Goal::kBestPath) return report.count <= item.emissions.frames + 2;
  return report.hypotheses <= task.setup->rules.beam_size &&
         report.count <= item.room.steps - item.resume.step_count;
}

void copy_packed(const Emissions& emissions, char* to) {
  const ptrdiff_t size = size_of(emissions.dtype);
  const size_t run = emissions.token_stride == size ? emissions.tokens : 1;
  for (size_t frame = 0; frame < emissions.frames; ++frame) {
    for (size_t token = 0; token < emissions.tokens; token += run, to += run * size) {
      memcpy(to, emissions.row(frame) + static_cast<ptrdiff_t>(token) * emissions.token_stride,
             run * size);
    }
  }
}

// Blocks start in order, so the longest items must come first. Roughly will do.
std::vector<size_t> longest_first(std::span<const Task> tasks) {
  size_t longest = 0;
  for (const Task& task : tasks) longest = std::max(longest, task.emissions->frames);
  constexpr int kBits = 6;
  const int shift = std::max(0, static_cast<int>(std::bit_width(longest)) - kBits);
  const auto group = [&](const Task& task) { return (longest - task.emissions->frames) >> shift; };
  std::array<size_t, (1 << kBits) + 1> starts{};
  for (const Task& task : tasks) ++starts[group(task) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<size_t> order(tasks.size());
  for (size_t task = 0; task < tasks.size(); ++task) order[starts[group(tasks[task])]++] = task;
  return order;
}

class Runner {
 public:
  explicit Runner(const Batch& batch)
      : batch_(batch),
        audit_(batch),
        carried_(boosts_to_carry(batch)),
        runtime_(batch.device.runtime()),
        limits_(runtime_.limits()),
        space_(batch.device.borrow()),
        level_(limits_.first_level) {}

  std::vector<size_t> run() {
    for (rerun_ = longest_first(batch_.tasks); !rerun_.empty(); level_ += 2) {
      const std::vector<size_t> waiting = std::exchange(rerun_, {});
      level_ += spare_levels(waiting);
      for (std::span rest(waiting); !rest.empty();) rest = rest.subspan(run_some(rest));
      counts.reruns += rerun_.size();
    }
    batch_.device.give_back(std::move(space_));
    audit_.close();
    counts.left_to_host += left_.size();
    std::ranges::sort(left_);
    return std::move(left_);
  }

 private:
  // Of the first tasks, as many as fit.
  Size measure(std::span<const size_t> tasks, size_t most_bytes) const {
    Layout layout{{}, carried_};
    for (const size_t task : tasks) {
      const Size before = layout;
      lay_out(batch_.tasks[task], batch_.goal, level_, layout);
      if (layout.bytes() > most_bytes) return before;
    }
    return layout;
  }

  // A rerun doubles the wait, so a small batch gets more room than it is likely to need.
  int spare_levels(std::span<const size_t> tasks) const {
    const size_t bytes = std::min(limits_.generous_bytes, limits_.most_bytes);
    const Size size = measure(tasks, bytes / 2);
    if (size.items < tasks.size()) return 0;
    return std::min<int>(std::bit_width(bytes / size.bytes()) - 1, kMostSpareLevels);
  }

  // Returns how many of the tasks it has dealt with.
  size_t run_some(std::span<const size_t> tasks) {
    const Size size = measure(tasks, limits_.most_bytes);
    if (size.items == 0) {
      left_.push_back(tasks.front());
      return 1;
    }
    const size_t input_bytes = (size.input_bytes() + 255) / 256 * 256;
    try {
      device_ = space_.device.at_least(runtime_, input_bytes + size.work.used);
      pinned_ = space_.pinned.at_least(runtime_, input_bytes + size.output_bytes());
    } catch (const OutOfMemory&) {
      limits_.most_bytes = size.bytes() / 2;
      return 0;
    }
    tasks = tasks.first(size.items);
    Layout layout{{.input = {reinterpret_cast<uintptr_t>(device_)},
                   .work = {reinterpret_cast<uintptr_t>(device_ + input_bytes)},
                   .output = {reinterpret_cast<uintptr_t>(pinned_ + input_bytes)}},
                  carried_};
    Launch launch{layout.input.take<Item>(size.items), layout.input.take<uint32_t>(size.tiles),
                  layout.output.take<Report>(size.items), kTileFrames, batch_.goal};
    write_input(tasks, launch, layout);
    try {
      runtime_.copy(device_, pinned_, layout.input.used, batch_.stream);
      start_kernels(launch, layout, *batch_.tasks[tasks.front()].emissions);
      deliver(tasks, launch);
    } catch (...) {
      runtime_.wait(batch_.stream);  // the kernels may still be reading the caller's emissions
      throw;
    }
    const Timed waiting{counts.waiting_ns};
    runtime_.wait(batch_.stream);
    return tasks.size();
  }

  // Where the host writes what the device will find at `input`.
  template <class T>
  T* staged(const T* input) const {
    return reinterpret_cast<T*>(pinned_ + (reinterpret_cast<const char*>(input) - device_));
  }

  // Calls visit(index) for each item of a launch.
  template <class Visit>
  void in_parallel(size_t count, Visit visit) const {
    const size_t turn = std::clamp<size_t>(count / (8 * batch_.threads), 1, kItemsPerTurn);
    const auto take_turn = [&](size_t number) {
      for (size_t at = number * turn; at < std::min(count, (number + 1) * turn); ++at) visit(at);
    };
    parallel_for((count + turn - 1) / turn, batch_.threads, take_turn);
  }

  void write_input(std::span<const size_t> tasks, const Launch& launch, Layout& layout) {
    Item* const items = staged(launch.items);
    uint32_t* const tile_items = staged(launch.tile_items);
    bool bulky = false;
    for (uint32_t index = 0; index < tasks.size(); ++index) {
      const Task& task = batch_.tasks[tasks[index]];
      const bool new_rules = task.setup != layout.setup;
      const Item& item = items[index] = lay_out(task, batch_.goal, level_, layout);
      std::fill(tile_items + item.first_tile, tile_items + layout.tiles, index);
      launch.reports[index].status = Status::kPending;
      bulky |= task.emissions->device == kHost || item.resume.steps;
      if (!new_rules) continue;
      const auto place = layout.places.find(task.setup->boost);
      char* const carried = place == layout.places.end() ? nullptr : place->second;
      // Pruning reads no table.
      *staged(item.rules) = batch_.goal == Goal::kSurvivors
                                ? task.setup->rules
                                : rules_on(batch_.device, *task.setup, carried, batch_.stream);
    }
    const std::vector<std::pair<const Boost*, char*>> lists(layout.places.begin(),
                                                            layout.places.end());
    in_parallel(lists.size(), [&](size_t list) {
      write_carried(*lists[list].first, staged(lists[list].second));
    });
    if (!bulky) return;
    in_parallel(tasks.size(), [&](size_t index) {
      const Task& task = batch_.tasks[tasks[index]];
      const Item& item = items[index];
      if (task.emissions->device == kHost)
        copy_packed(*task.emissions, staged(item.emissions.data));
      if (!item.resume.steps) return;
      std::ranges::copy(task.beam->hypotheses, staged(item.resume.hypotheses));
      std::ranges::copy(task.beam->steps, staged(item.resume.steps));
    });
  }

  // Either pruning kernel is right for any item; the first item tells which is faster.
  void start_kernels(Launch launch, const Layout& layout, const Emissions& first) {
    const auto start = batch_.device.emulated ? launch_on_emulator : launch_on_gpu;
    const bool narrow = first.tokens * size_of(first.dtype) <= kNarrowBytes;
    while (launch.warps_per_tile > 8 && layout.tiles * launch.warps_per_tile > kBusyWarps) {
      launch.warps_per_tile /= 2;
    }
    if (const size_t warps = layout.tiles * (narrow ? 1 : launch.warps_per_tile)) {
      start(runtime_, narrow ? Kernel::kPruneNarrow : Kernel::kPruneWide, launch,
            static_cast<uint32_t>(warps), batch_.stream);
    }
    const bool searches = batch_.goal != Goal::kSurvivors;
    start(runtime_, searches ? Kernel::kSearch : Kernel::kPack, launch,
          static_cast<uint32_t>(layout.items), batch_.stream);
    ++counts.launches;
    if (searches) counts.searched += layout.items;
  }

  // Takes out of `pending` the items that have ended, as soon as there is one.
  std::vector<size_t> take_ended(const Launch& launch, std::vector<size_t>& pending) const {
    std::vector<size_t> ended;
    for (bool idle = false;;) {
      std::erase_if(pending, [&](size_t index) {
        Status status;
        __atomic_load(&launch.reports[index].status, &status, __ATOMIC_ACQUIRE);
        if (status != Status::kPending) ended.push_back(index);
        return status != Status::kPending;
      });
      if (!ended.empty()) return ended;
      if (idle) throw Unusable(mismatch_in("which items they finish"));
      const Timed waiting{counts.waiting_ns};
      while (waiting.watch.seconds() < kPollSeconds) std::this_thread::yield();
      idle = runtime_.is_idle(batch_.stream);
    }
  }

  void deliver(std::span<const size_t> tasks, const Launch& launch) {
    const Item* const items = staged(launch.items);
    const auto outcome = [&](size_t index) {
      const Item& item = items[index];
      return Outcome(batch_.goal, launch.reports[index], item.emissions.frames, item.output);
    };
    std::vector<size_t> pending(tasks.size());
    std::iota(pending.begin(), pending.end(), 0);
    while (!pending.empty()) {
      const std::vector<size_t> ended = take_ended(launch, pending);
      for (const size_t index : ended) {
        const Report& report = launch.reports[index];
        const size_t task = tasks[index];
        if (report.status != Status::kDone) {
          (report.status == Status::kNeedsRoom ? rerun_ : left_).push_back(task);
        } else if (fits_output(report, items[index], batch_.tasks[task], batch_.goal)) {
          audit_.check(task, outcome(index));
        } else {
          throw Unusable(mismatch_in("the size of their results"));
        }
      }
      if (!pending.empty()) counts.received_early += ended.size();
      const Timed receiving{counts.receiving_ns};
      in_parallel(ended.size(), [&](size_t turn) {
        const size_t index = ended[turn];
        if (launch.reports[index].status == Status::kDone)
          batch_.receive(tasks[index], outcome(index));
      });
    }
  }

  const Batch& batch_;
  Audit audit_;
  const Boosts carried_;
  Runtime& runtime_;
  Limits limits_;
  WorkSpace space_;
  int level_;
  char* device_ = nullptr;
  char* pinned_ = nullptr;
  std::vector<size_t> rerun_, left_;
};

}  // namespace

std::vector<size_t> run(const Batch& batch) {
  const Timed running{counts.running_ns};
  Trust& trust = batch.device.trust;
  while (trust.allows_kernels(batch.requires_kernels)) {
    try {
      return Runner(batch).run();
    } catch (const Unusable& error) {
      trust.revoke(error.what());
    }
  }
  std::vector<size_t> all(batch.tasks.size());
  std::iota(all.begin(), all.end(), 0);
  counts.left_to_host += all.size();
  return all;
}

}  // namespace verbeam::cuda

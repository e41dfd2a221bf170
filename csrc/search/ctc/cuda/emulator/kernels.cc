// The counterpart of kernels.cu on the emulator, and the faults that tests can plant in it.
#include "search/ctc/cuda/kernels.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <vector>

#include "cuda/emulator/emulated_warp.h"
#include "cuda/emulator/junk.h"
#include "search/ctc/cuda/search_kernel.h"

namespace verbeam::cuda {
namespace {

// A kernel is queued in this many parts, so that the host sees some items end before others.
constexpr uint32_t kParts = 4;

std::atomic<Fault> planted{Fault::kNone};

struct Answer {
  Report report;
  std::vector<char> output;
};
std::map<size_t, Answer> answers;  // for Fault::kRecall, by the number of frames

bool prunes(Kernel kernel) {
  return kernel == Kernel::kPruneNarrow || kernel == Kernel::kPruneWide;
}

Item& item_of(Kernel kernel, const Launch& launch, uint32_t warp) {
  const uint32_t warps_per_tile = kernel == Kernel::kPruneWide ? launch.warps_per_tile : 1;
  return launch.items[prunes(kernel) ? launch.tile_items[warp / warps_per_tile] : warp];
}

void spoil_input(Item& item) {
  if (planted == Fault::kHalfPrecision && item.emissions.dtype == DType::kFloat16) {
    item.emissions.dtype = DType::kBFloat16;
  }
  if (planted == Fault::kNoLm) const_cast<Rules*>(item.rules)->lm_weight = 0;
}

void spoil_output(const Launch& launch, uint32_t item) {
  Report& report = launch.reports[item];
  if (report.status != Status::kDone) return;
  const size_t size = launch.goal == Goal::kSurvivors ? sizeof(Survivor) : sizeof(Step);
  if (planted == Fault::kJunk) memset(launch.items[item].output, kJunk, report.count * size);
  if (planted == Fault::kCounts) report.count = INT32_MAX;
  if (planted == Fault::kSilence && item == 0) report.status = Status::kPending;
}

// What an earlier search left behind could hide a read of something not yet written.
void spoil_work_space(const Item& item, SearchMemory& shared) {
  const auto fill = [](void* data, size_t bytes) { memset(data, kJunk, bytes); };
  fill(&shared, sizeof shared);
  fill(item.steps, item.room.steps * sizeof(Step));
  fill(item.hypotheses, 2 * item.rules->beam_size * sizeof(Hypothesis));
  fill(item.candidates, item.room.candidates * sizeof(Candidate));
  fill(item.table, table_size(item.room.candidates) * sizeof(uint32_t));
}

void run_warp(Kernel kernel, const Launch& launch, uint32_t index) {
  thread_local LaneScheduler lanes;
  SearchMemory shared;
  if (kernel == Kernel::kSearch) spoil_work_space(launch.items[index], shared);
  lanes.run([&](EmulatedWarp& warp) {
    switch (kernel) {
      case Kernel::kPruneNarrow:
        return prune_narrow(warp, launch, index);
      case Kernel::kPruneWide:
        return prune_wide(warp, launch, index);
      case Kernel::kPack:
        return pack(warp, launch, index);
      case Kernel::kSearch:
        return search(warp, launch, index, shared);
    }
  });
}

void run_or_recall(Kernel kernel, const Launch& launch, uint32_t index) {
  const Item& item = item_of(kernel, launch, index);
  if (const auto known = answers.find(item.emissions.frames); known != answers.end()) {
    if (prunes(kernel)) return;
    std::ranges::copy(known->second.output, item.output);
    launch.reports[index] = known->second.report;
    return;
  }
  run_warp(kernel, launch, index);
  if (prunes(kernel) || launch.reports[index].status != Status::kDone) return;
  const Report& report = launch.reports[index];
  answers[item.emissions.frames] = {report,
                                    {item.output, item.output + report.count * sizeof(Step)}};
}

void run_part(Kernel kernel, const Launch& launch, uint32_t begin, uint32_t end) {
  for (uint32_t index = end; index-- > begin;) {
    spoil_input(item_of(kernel, launch, index));
    const bool recalls = planted == Fault::kRecall && launch.goal == Goal::kBestPath;
    (recalls ? run_or_recall : run_warp)(kernel, launch, index);
    if (!prunes(kernel)) spoil_output(launch, index);
  }
}

}  // namespace

void plant_fault(Fault fault) {
  planted = fault;
  answers.clear();
}

void launch_on_emulator(Runtime& runtime, Kernel kernel, const Launch& launch, uint32_t warps,
                        StreamHandle stream) {
  if (warps == 0) throw std::logic_error("CUDA refuses an empty launch");
  if (planted == Fault::kLaunch) {
    throw Unusable("CUDA cannot be used: the emulated GPU has no code for this kernel");
  }
  const uint32_t part = prunes(kernel) ? warps : (warps + kParts - 1) / kParts;
  // Backward, because a GPU promises no order.
  for (uint32_t end = warps; end > 0; end -= std::min(part, end)) {
    runtime.launch([=] { run_part(kernel, launch, end - std::min(part, end), end); }, stream);
  }
}

}  // namespace verbeam::cuda

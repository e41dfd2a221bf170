// The counterpart of kernels.cu on the emulator, and the faults that tests can plant in it.
#include "search/ctc/cuda/kernels.h"

#include <atomic>

#include "cuda/emulator/emulated_warp.h"
#include "cuda/emulator/junk.h"
#include "search/ctc/cuda/search_kernel.h"

namespace verbeam::cuda {
namespace {

std::atomic<Fault> planted{Fault::kNone};

void spoil_input(const Launch& launch, Kernel kernel, uint32_t warps) {
  const bool prunes = kernel == Kernel::kPruneNarrow || kernel == Kernel::kPruneWide;
  const uint32_t warps_per_tile = kernel == Kernel::kPruneWide ? launch.warps_per_tile : 1;
  for (uint32_t warp = 0; warp < warps; ++warp) {
    Item& item = launch.items[prunes ? launch.tile_items[warp / warps_per_tile] : warp];
    if (planted == Fault::kHalfPrecision && item.emissions.dtype == DType::kFloat16) {
      item.emissions.dtype = DType::kBFloat16;
    }
    if (planted == Fault::kNoLm) const_cast<Rules*>(item.rules)->lm_weight = 0;
  }
}

void spoil_output(const Launch& launch, uint32_t items) {
  for (uint32_t item = 0; item < items; ++item) {
    Report& report = launch.reports[item];
    if (report.status != Status::kDone) continue;
    const size_t size = launch.goal == Goal::kSurvivors ? sizeof(Survivor) : sizeof(Step);
    if (planted == Fault::kJunk) memset(launch.items[item].output, kJunk, report.count * size);
    if (planted == Fault::kCounts) report.count = INT32_MAX;
  }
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

}  // namespace

void plant_fault(Fault fault) { planted = fault; }

void launch_on_emulator(Runtime& runtime, Kernel kernel, const Launch& launch, uint32_t warps,
                        StreamHandle stream) {
  if (warps == 0) throw std::logic_error("CUDA refuses an empty launch");
  if (planted == Fault::kLaunch) {
    runtime.wait(stream);  // as freeing a GPU's memory does
    throw Unusable("CUDA cannot be used: the emulated GPU has no code for this kernel");
  }
  const auto run = [=] {
    spoil_input(launch, kernel, warps);
    // Backward, because a GPU promises no order.
    for (uint32_t index = warps; index-- > 0;) run_warp(kernel, launch, index);
    if (kernel == Kernel::kPack || kernel == Kernel::kSearch) spoil_output(launch, warps);
  };
  runtime.launch(run, stream);
}

}  // namespace verbeam::cuda

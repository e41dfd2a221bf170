// A GPU on the host, as strict as it can be made: work waits in its stream until wait(), device
// memory can be touched only by that work, and memory starts out as junk.
#include <sys/mman.h>

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "cuda/emulated_warp.h"
#include "cuda/runtime.h"
#include "search/ctc/search_cuda.h"

namespace verbeam::cuda {
namespace {

constexpr int kJunk = 0xa5;
constexpr size_t kGuardBytes = 1 << 16;

std::atomic<Fault> planted{Fault::kNone};

void spoil_input(const Job& job, Kernel kernel, uint32_t warps) {
  const bool prunes = kernel == Kernel::kPruneNarrow || kernel == Kernel::kPruneWide;
  const uint32_t warps_per_tile = kernel == Kernel::kPruneWide ? job.warps_per_tile : 1;
  for (uint32_t warp = 0; warp < warps; ++warp) {
    Item& item = job.items[prunes ? job.tile_items[warp / warps_per_tile] : warp];
    if (planted == Fault::kHalfPrecision && item.emissions.dtype == DType::kFloat16) {
      item.emissions.dtype = DType::kBFloat16;
    }
    if (planted == Fault::kNoLm) const_cast<Rules*>(item.rules)->lm_weight = 0;
  }
}

void spoil_output(const Job& job, uint32_t items) {
  for (uint32_t item = 0; item < items; ++item) {
    Report& report = job.reports[item];
    if (report.status != Status::kDone) continue;
    const size_t size = job.goal == Goal::kSurvivors ? sizeof(Survivor) : sizeof(Step);
    if (planted == Fault::kJunk) memset(job.items[item].output, kJunk, report.count * size);
    if (planted == Fault::kCounts) report.count = INT32_MAX;
  }
}

class Emulator final : public Runtime {
 public:
  explicit Emulator(bool cramped) : cramped_(cramped) {}

  Limits limits() const override {
    if (cramped_) return {.most_bytes = 8 << 20, .generous_bytes = 0, .first_level = 0};
    return {.generous_bytes = 1 << 20};
  }

  std::shared_ptr<char> allocate(Memory memory, size_t bytes) override {
    if (cramped_ && memory == Memory::kPinned && bytes > (1 << 20)) {
      throw OutOfMemory("the emulated GPU is out of memory");
    }
    const size_t usable = (bytes + kGuardBytes - 1) / kGuardBytes * kGuardBytes;
    void* mapped =
        mmap(nullptr, usable + kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw OutOfMemory("the emulated GPU is out of memory");
    mprotect(mapped, usable, PROT_READ | PROT_WRITE);
    memset(mapped, kJunk, usable);
    if (memory == Memory::kDevice) {
      const std::lock_guard lock(mutex_);
      mprotect(mapped, usable, PROT_NONE);
      device_memory_[mapped] = usable;
    }
    const auto release = [this, mapped, usable](char*) {
      const std::lock_guard lock(mutex_);
      device_memory_.erase(mapped);
      munmap(mapped, usable + kGuardBytes);
    };
    return {static_cast<char*>(mapped) + (usable - bytes) / 256 * 256, release};
  }

  void copy(void* to, const void* from, size_t bytes, StreamHandle stream) override {
    enqueue(stream, [=] { memcpy(to, from, bytes); });
  }

  void launch(Kernel kernel, const Job& job, uint32_t warps, StreamHandle stream) override {
    if (warps == 0) throw std::logic_error("CUDA refuses an empty launch");
    if (planted == Fault::kLaunch) {
      wait(stream);  // as freeing a GPU's memory does
      throw Unusable("CUDA cannot be used: the emulated GPU has no code for this kernel");
    }
    enqueue(stream, [=, this] {
      spoil_input(job, kernel, warps);
      // Backward, because a GPU promises no order.
      for (uint32_t index = warps; index-- > 0;) run(kernel, job, index);
      if (kernel == Kernel::kPack || kernel == Kernel::kSearch) spoil_output(job, warps);
    });
  }

  void wait(StreamHandle stream) override {
    const std::lock_guard lock(mutex_);
    const auto queued = std::exchange(streams_[stream], {});
    protect(PROT_READ | PROT_WRITE);
    for (const auto& work : queued) work();
    protect(PROT_NONE);
  }

 private:
  void enqueue(StreamHandle stream, std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    streams_[stream].push_back(std::move(work));
  }

  void protect(int access) {
    for (const auto& [start, bytes] : device_memory_) mprotect(start, bytes, access);
  }

  void run(Kernel kernel, const Job& job, uint32_t index) {
    if (kernel == Kernel::kSearch) spoil(job.items[index]);
    lanes_.run([&](EmulatedWarp& warp) {
      switch (kernel) {
        case Kernel::kPruneNarrow:
          return prune_narrow(warp, job, index);
        case Kernel::kPruneWide:
          return prune_wide(warp, job, index);
        case Kernel::kPack:
          return pack(warp, job, index);
        case Kernel::kSearch:
          return search(warp, job, index, shared_);
      }
    });
  }

  // What an earlier search left behind could hide a read of something not yet written.
  void spoil(const Item& item) {
    const auto fill = [](void* data, size_t bytes) { memset(data, kJunk, bytes); };
    fill(&shared_, sizeof shared_);
    fill(item.steps, item.room.steps * sizeof(Step));
    fill(item.hypotheses, 2 * item.rules->beam_size * sizeof(Hypothesis));
    fill(item.candidates, item.room.candidates * sizeof(Candidate));
    fill(item.table, table_size(item.room.candidates) * sizeof(uint32_t));
  }

  const bool cramped_;
  std::mutex mutex_;
  std::map<void*, size_t> device_memory_;
  std::map<StreamHandle, std::vector<std::function<void()>>> streams_;
  LaneScheduler lanes_;
  SearchMemory shared_;
};

}  // namespace

void plant_fault(Fault fault) { planted = fault; }

std::unique_ptr<Runtime> open_emulator(bool cramped) { return std::make_unique<Emulator>(cramped); }

}  // namespace verbeam::cuda

// A GPU on the host, as strict as it can be made: work waits in its stream until the host asks
// after it, device memory can be touched only by that work, and memory starts out as junk.
#include <sys/mman.h>

#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "cuda/emulator/junk.h"
#include "cuda/runtime.h"

namespace verbeam::cuda {
namespace {

constexpr size_t kGuardBytes = 1 << 16;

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

  void launch(std::function<void()> start, StreamHandle stream) override {
    enqueue(stream, std::move(start));
  }

  void wait(StreamHandle stream) override { work_on(stream, SIZE_MAX); }

  // One piece of work at a time, so that the host sees every state in between.
  bool is_idle(StreamHandle stream) override { return work_on(stream, 1); }

 private:
  // Returns whether none is left.
  bool work_on(StreamHandle stream, size_t pieces) {
    const std::lock_guard lock(mutex_);
    auto queued = std::exchange(streams_[stream], {});
    if (queued.empty()) return true;
    protect(PROT_READ | PROT_WRITE);
    for (; pieces > 0 && !queued.empty(); --pieces, queued.pop_front()) queued.front()();
    protect(PROT_NONE);
    return (streams_[stream] = std::move(queued)).empty();
  }

  void enqueue(StreamHandle stream, std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    streams_[stream].push_back(std::move(work));
  }

  void protect(int access) {
    for (const auto& [start, bytes] : device_memory_) mprotect(start, bytes, access);
  }

  const bool cramped_;
  std::mutex mutex_;
  std::map<void*, size_t> device_memory_;
  std::map<StreamHandle, std::deque<std::function<void()>>> streams_;
};

}  // namespace

std::unique_ptr<Runtime> open_emulator(bool cramped) { return std::make_unique<Emulator>(cramped); }

}  // namespace verbeam::cuda

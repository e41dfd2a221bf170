#include "cuda/device.h"

#include <unistd.h>

#include <map>

namespace verbeam::cuda {
namespace {

// Comes before any lock, which a fork may have copied while another thread held it.
void refuse_forked_child() {
  static std::atomic<pid_t> first_user{0};
  const pid_t self = getpid();
  if (pid_t user = 0; !first_user.compare_exchange_strong(user, self) && user != self) {
    throw std::runtime_error(
        "CUDA cannot be used: this process was forked from one that had used it; start workers "
        "with \"spawn\" or \"forkserver\"");
  }
}

}  // namespace

char* Buffer::at_least(Runtime& runtime, size_t bytes) {
  if (bytes > bytes_) {
    *this = Buffer(memory_);
    // The spare part saves batches of about one size from growing it again.
    data_ = runtime.allocate(memory_, bytes + bytes / 4);
    bytes_ = bytes + bytes / 4;
    ++counts.allocations;
  }
  return data_.get();
}

void Device::require(Platform platform) {
  refuse_forked_child();
  if (platform == Platform::kGpu) current_gpu();
}

Device& Device::open(Platform platform, int number) {
  refuse_forked_child();
  if (number == kHost) number = platform == Platform::kGpu ? current_gpu() : 0;
  static std::mutex mutex;
  // Never destroyed: CUDA may shut down before static destructors run.
  static auto& devices = *new std::map<std::pair<Platform, int>, std::unique_ptr<Device>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<Device>& device = devices[{platform, number}];
  if (!device) {
    device = std::make_unique<Device>(platform == Platform::kGpu
                                          ? open_gpu(number)
                                          : open_emulator(platform == Platform::kCrampedEmulator));
  }
  return *device;
}

WorkSpace Device::borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return {};
  WorkSpace space = std::move(idle_.back());
  idle_.pop_back();
  return space;
}

void Device::give_back(WorkSpace space) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(space));
}

Emissions Device::fetch(const Emissions& emissions, std::vector<char>& storage) const {
  Emissions fetched = emissions;
  fetched.device = kHost;
  if (emissions.device == kHost || emissions.frames == 0) return fetched;
  // All that lies between the lowest and the highest address; strides may be negative.
  ptrdiff_t low = 0, high = size_of(emissions.dtype);
  for (const ptrdiff_t span :
       {static_cast<ptrdiff_t>(emissions.frames - 1) * emissions.frame_stride,
        static_cast<ptrdiff_t>(emissions.tokens - 1) * emissions.token_stride}) {
    (span < 0 ? low : high) += span;
  }
  storage.resize(high - low);
  runtime_->copy(storage.data(), emissions.data + low, storage.size(), emissions.stream);
  runtime_->wait(emissions.stream);
  fetched.data = storage.data() - low;
  return fetched;
}

}  // namespace verbeam::cuda

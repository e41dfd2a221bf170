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
    ++buffer_allocations;
  }
  return data_.get();
}

void Device::require(Platform platform) {
  refuse_forked_child();
  if (platform == Platform::kGpu) current_gpu();
}

Device& Device::open(Platform platform, int number) {
  refuse_forked_child();
  if (number < 0) number = platform == Platform::kGpu ? current_gpu() : 0;
  static std::mutex mutex;
  // Never destroyed: CUDA may shut down before static destructors run.
  static auto& devices = *new std::map<std::pair<Platform, int>, std::unique_ptr<Device>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<Device>& device = devices[{platform, number}];
  if (!device) device = std::make_unique<Device>(platform, number);
  return *device;
}

Device::Device(Platform platform, int number)
    : emulated(platform != Platform::kGpu), number_(number) {
  try {
    runtime_ = platform == Platform::kGpu ? open_gpu(number)
                                          : open_emulator(platform == Platform::kCrampedEmulator);
  } catch (const Unusable& error) {
    trust.revoke(error.what());
  }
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

void Device::download(std::span<const Transfer> transfers, StreamHandle stream) const {
  if (!runtime_) return download_by_driver(number_, stream, transfers);
  for (const auto& [to, from, bytes] : transfers) runtime_->copy(to, from, bytes, stream);
  runtime_->wait(stream);
}

}  // namespace verbeam::cuda

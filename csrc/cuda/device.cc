#include "cuda/device.h"

#include <unistd.h>

#include <cstdlib>
#include <map>

#include "cuda/driver.h"

namespace verbeam::cuda {
namespace {

// Copying this much takes about as long as starting another copy.
constexpr ptrdiff_t kSkippedBytes = 1 << 16;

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
  if (!device) device = std::make_unique<Device>(platform, number);
  return *device;
}

Device::Device(Platform platform, int number) : number_(number) {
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

Emissions Device::fetch(const Emissions& emissions, std::vector<char>& storage) const {
  Emissions fetched = emissions;
  fetched.device = kHost;
  if (emissions.device == kHost || emissions.frames == 0) return fetched;
  // Lines run along the axis with the shorter stride. Strides may be negative.
  const bool by_frame = std::abs(emissions.frame_stride) >= std::abs(emissions.token_stride);
  const auto lines = static_cast<ptrdiff_t>(by_frame ? emissions.frames : emissions.tokens);
  const auto values = static_cast<ptrdiff_t>(by_frame ? emissions.tokens : emissions.frames);
  ptrdiff_t& line_stride = by_frame ? fetched.frame_stride : fetched.token_stride;
  ptrdiff_t low = 0, high = size_of(emissions.dtype);
  const auto extend = [&](ptrdiff_t span) { (span < 0 ? low : high) += span; };
  extend((values - 1) * (by_frame ? emissions.token_stride : emissions.frame_stride));
  // With time first, the rest of the batch lies between an item's frames.
  const bool has_gaps = std::abs(line_stride) > high - low + kSkippedBytes;
  if (!has_gaps) extend((lines - 1) * line_stride);
  const auto bytes = static_cast<size_t>(high - low);
  std::vector<Transfer> transfers(has_gaps ? lines : 1);
  storage.resize(transfers.size() * bytes);
  for (ptrdiff_t line = 0; line < std::ssize(transfers); ++line) {
    transfers[line] = {&storage[line * bytes], emissions.data + line * line_stride + low, bytes};
  }
  if (runtime_) {
    for (const auto& [to, from, size] : transfers) runtime_->copy(to, from, size, emissions.stream);
    runtime_->wait(emissions.stream);
  } else {
    download_by_driver(number_, emissions.stream, transfers);
  }
  if (has_gaps) line_stride = high - low;
  fetched.data = storage.data() - low;
  return fetched;
}

}  // namespace verbeam::cuda

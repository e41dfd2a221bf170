#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace verbeam {

// The copies of an immutable table on GPUs. They are made on first use and freed with the table.
class DeviceCopies {
 public:
  // `make` returns a Copy, which must be the same type in every call.
  template <class Copy, class Make>
  const Copy& on(const void* device, Make make) const {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const void>& copy = copies_[device];
    if (!copy) copy = std::make_shared<const Copy>(make());
    return *static_cast<const Copy*>(copy.get());
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<const void*, std::shared_ptr<const void>> copies_;
};

}  // namespace verbeam

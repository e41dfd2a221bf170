#include "cuda/trust.h"

#include <cstdio>

#include "cuda/runtime.h"

namespace verbeam::cuda {
namespace {

void print(const std::string& message) { fprintf(stderr, "verbeam: %s\n", message.c_str()); }

std::atomic<Notifier> notify{print};

}  // namespace

void set_notifier(Notifier notifier) { notify = notifier; }

bool Trust::is_proven(const InputType& type) const {
  const std::lock_guard lock(mutex_);
  const auto found = agreed_tokens_.find(type);
  return found != agreed_tokens_.end() && found->second >= kProofTokens;
}

void Trust::credit(const InputType& type, size_t tokens) {
  const std::lock_guard lock(mutex_);
  agreed_tokens_[type] += tokens;
}

void Trust::revoke(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (revoked_) return;
  reason_ = reason;
  revoked_ = true;
}

bool Trust::allows_kernels(bool required) {
  if (!revoked_) return true;
  if (required) throw Unusable(reason_);
  if (!notified_.exchange(true)) {
    notify.load()(reason_ + ". Emissions on this GPU are copied to the host and decoded there.");
  }
  return false;
}

}  // namespace verbeam::cuda

#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <string>

namespace verbeam::cuda {

// Tells the user, once for each GPU, that the host is taking its work. It may throw.
using Notifier = void (*)(const std::string& message);
// Until then, the message goes to standard error.
void set_notifier(Notifier notifier);

// How far one device's kernels are believed.
class Trust {
 public:
  // Input that takes one way through the kernels.
  using InputType = std::array<uint32_t, 11>;
  // Tokens that must come out as on the host: a minute or more of speech.
  static constexpr size_t kProofTokens = 1000;

  bool is_proven(const InputType& type) const;
  void credit(const InputType& type, size_t tokens);

  // For the life of the process. The first reason stands.
  void revoke(const std::string& reason);
  // Whether the kernels may run. If not, it throws the reason if they are `required`, and
  // otherwise notifies the user.
  bool allows_kernels(bool required);

 private:
  mutable std::mutex mutex_;
  std::map<InputType, size_t> agreed_tokens_;
  std::string reason_;  // fixed once `revoked_` is set
  std::atomic<bool> revoked_{false}, notified_{false};
};

}  // namespace verbeam::cuda

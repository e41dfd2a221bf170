#pragma once

#include <functional>
#include <span>

#include "cuda/device.h"
#include "search/beam.h"
#include "search/ctc/cuda/counts.h"
#include "search/ctc/cuda/launch.h"
#include "search/writer.h"

namespace verbeam {
class Decoder;
}

namespace verbeam::cuda {

struct Task {
  const Decoder* decoder;
  const Emissions* emissions;  // on the device, or on the host to be copied there
  const Setup* setup;
  const Beam* beam;  // to go on from, or null to start afresh
};

// What came back for one task.
class Outcome {
 public:
  Outcome(Goal goal, const Report& report, size_t frames, const char* data)
      : goal_(goal), report_(report), frames_(frames), data_(data) {}

  // The same, over a copy of the data that lasts as long as `storage`.
  Outcome kept_in(std::vector<char>& storage) const;

  // Of survivors or of steps.
  size_t count() const { return report_.count; }

  // For Goal::kSurvivors.
  PrunedView pruned() const;
  // For Goal::kBeam: takes the task's beam, or one just started, through the frames.
  void advance(Beam& beam) const;
  // For Goal::kBestPath.
  std::span<const Step> path() const;
  // Replaces the content of `out`, and keeps its memory.
  void write(const Setup& setup, Transcript& out) const;

 private:
  Goal goal_;
  Report report_;
  size_t frames_;
  const char* data_;
};

struct Batch {
  Device& device;
  StreamHandle stream;
  Goal goal;
  std::span<const Task> tasks;
  // Gets each finished task's number and an outcome that holds until it returns.
  std::function<void(size_t, const Outcome&)> receive;
  int threads;                      // that call `receive`
  bool requires_kernels;            // the user asked for them, so an unusable device is an error
  double* audit_seconds = nullptr;  // grows by the time spent repeating tasks on the host
};

// Runs the tasks, in as many launches as the memory requires. Returns, in order, those that the
// host must take from their emissions: suspect ones, and any that do not fit the device even alone.
// If the device is or proves unusable, that is all of them, even those already received.
std::vector<size_t> run(const Batch& batch);

}  // namespace verbeam::cuda

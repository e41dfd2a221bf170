#include "search/ctc/cuda/batch.h"

namespace verbeam::cuda {

Outcome Outcome::kept_in(std::vector<char>& storage) const {
  const size_t bytes = goal_ == Goal::kSurvivors
                           ? report_.count * sizeof(Survivor) + frames_ * sizeof(uint32_t)
                           : report_.hypotheses * sizeof(Hypothesis) + report_.count * sizeof(Step);
  storage.assign(data_, data_ + bytes);
  return {goal_, report_, frames_, storage.data()};
}

PrunedView Outcome::pruned() const {
  const auto* survivors = reinterpret_cast<const Survivor*>(data_);
  return {survivors, reinterpret_cast<const uint32_t*>(survivors + report_.count), frames_,
          report_.score};
}

void Outcome::advance(Beam& beam) const {
  const auto* hypotheses = reinterpret_cast<const Hypothesis*>(data_);
  const auto* steps = reinterpret_cast<const Step*>(hypotheses + report_.hypotheses);
  beam.hypotheses.assign(hypotheses, hypotheses + report_.hypotheses);
  beam.steps.insert(beam.steps.end(), steps, steps + report_.count);
  beam.frames += static_cast<uint32_t>(frames_);
  beam.settled_token = report_.settled_token;
  beam.offset += report_.score;
}

std::span<const Step> Outcome::path() const {
  return {reinterpret_cast<const Step*>(data_), report_.count};
}

void Outcome::write(const Setup& setup, Transcript& out) const {
  out.text.clear();
  out.words.clear();
  out.tokens.clear();
  out.blank_check = {};
  const Extent extent = write_path(setup, path(), count(), out);
  out.score = to_nats(report_.score + extent.refund);
}

}  // namespace verbeam::cuda

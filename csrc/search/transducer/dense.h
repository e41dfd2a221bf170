#pragma once

#include "search/transducer/model.h"
#include "text/tagger/layers.h"

namespace verbeam::transducer {

// A linear layer in float32. Rounded weights would be faster, but would turn near ties, and the
// text would no longer be the model's own. Each sum is taken in the order of the inputs, so neither
// the instruction set nor the other rows of a batch change a bit.
class Dense {
 public:
  // Zeros are skipped where they are common, as after a ReLU, which spares reading their weights.
  enum class Zeros { kRare, kCommon };

  // `weights` is [outputs, inputs]. No bias means zeros.
  Dense(const Matrix& weights, std::span<const float> bias, Zeros zeros = Zeros::kRare);

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }

  void apply(const Matrix& in, Matrix& out) const;

 private:
  size_t inputs_, outputs_;
  Zeros zeros_;
  formatting::Aligned<float> panels_;  // as [panels][inputs][outputs of a panel]
  std::vector<float> bias_;
};

}  // namespace verbeam::transducer

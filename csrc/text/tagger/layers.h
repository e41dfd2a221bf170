#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace verbeam::formatting {

// Rows of floats that lie `stride` apart.
struct Rows {
  float* operator[](size_t row) const { return data + row * stride; }
  Rows from_column(size_t column) const { return {data + column, stride}; }

  float* data;
  size_t stride;
};

// Each output is summed in one order, so the number of rows does not change a result.
class Linear {
 public:
  Linear() = default;
  // `weights` is [outputs, inputs]. No bias means zeros.
  Linear(std::span<const float> weights, std::span<const float> bias, size_t inputs);

  size_t outputs() const { return outputs_; }
  // How many floats `apply` writes to each row.
  size_t padded_outputs() const { return bias_.size(); }

  // Starts from the bias, or with `accumulate` from what `out` holds.
  void apply(Rows in, size_t rows, Rows out, bool accumulate = false) const;

 private:
  size_t inputs_ = 0, outputs_ = 0;
  std::vector<float> panels_;  // [outputs / 16][inputs][16]
  std::vector<float> bias_;
};

// One direction of one layer, with torch's order of gates: input, forget, cell, output.
struct Lstm {
  size_t hidden() const { return recurrent.outputs() / 4; }
  void apply(Rows in, size_t rows, Rows out, bool backwards) const;

  Linear input, recurrent;
};

}  // namespace verbeam::formatting

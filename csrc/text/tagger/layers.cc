#include "text/tagger/layers.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace verbeam::formatting {
namespace {

// The gates of this many words are summed at once, and stay in the cache beside the weights.
constexpr size_t kBlockRows = 48;

size_t whole_panels(size_t count, size_t panel = kWidestPanel) {
  return (count + panel - 1) / panel * panel;
}
size_t quads_of(size_t count) { return (count + 3) / 4; }

template <class Vector>
void grow(Vector& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

}  // namespace

Rows Rows::in(Aligned<float>& store, size_t rows, size_t width) {
  grow(store, rows * whole_panels(width));
  return {store.data(), whole_panels(width)};
}

void ByteRows::assign(Rows values, size_t rows, size_t width) {
  stride_ = quads_of(whole_panels(width));
  grow(steps_, rows * stride_);
  grow(scales_, rows);
  const auto quantize = kernels().quantize;
  for (size_t row = 0; row < rows; ++row) {
    scales_[row] = quantize(values[row], width, &steps_[row * stride_]);
  }
}

Linear::Linear(std::span<const float> weights, std::span<const float> bias, size_t inputs)
    : inputs_(inputs), bias_(bias.begin(), bias.end()) {
  if (inputs == 0 || inputs > kMostInputs) {
    reject("a layer of the tagger has 1 to ", kMostInputs, " inputs, not ", inputs);
  }
  outputs_ = weights.size() / inputs;
  const Kernels& chosen = kernels();
  const size_t panel = chosen.panel, padded = whole_panels(outputs_, panel),
               quads = quads_of(inputs);
  bias_.resize(padded);
  scales_.resize(padded);
  sums_.resize(padded);
  panels_.resize(padded * quads);
  std::vector<Quad> row(quads_of(whole_panels(inputs)));
  const auto* steps = reinterpret_cast<const int8_t*>(row.data());
  for (size_t output = 0; output < outputs_; ++output) {
    scales_[output] = chosen.quantize(&weights[output * inputs], inputs, row.data());
    Quad* column = &panels_[output / panel * panel * quads + output % panel];
    for (size_t quad = 0; quad < quads; ++quad) column[quad * panel] = row[quad] ^= chosen.flip;
    sums_[output] = std::accumulate(steps, steps + inputs, 0);
  }
}

Product Linear::product(const ByteRows& in, size_t first, size_t rows, Rows out) const {
  return {.rows = rows,
          .quads = quads_of(inputs_),
          .outputs = bias_.size(),
          .in = in.steps_.data() + first * in.stride_,
          .in_stride = in.stride_,
          .row_scales = in.scales_.data() + first,
          .weights = panels_.data(),
          .weight_scales = scales_.data(),
          .weight_sums = sums_.data(),
          .start = bias_.data(),
          .out = out.data,
          .out_stride = out.stride,
          .from_last_panel = false};
}

void Linear::apply(const ByteRows& in, size_t first, size_t rows, Rows out) const {
  kernels().multiply(product(in, first, rows, out));
}

void Linear::accumulate(const ByteRows& in, float* sums, bool from_last_panel) const {
  Product added = product(in, 0, 1, {sums, 0});
  added.start = sums;
  added.from_last_panel = from_last_panel;
  kernels().multiply(added);
}

void Lstm::apply(const ByteRows& in, size_t rows, Rows out, bool backwards) const {
  thread_local struct {
    Aligned<float> gates, cell;
    ByteRows state;
  } scratch;
  auto& [gate_store, cell, state] = scratch;
  const size_t size = hidden();
  const Rows gates = Rows::in(gate_store, kBlockRows, 4 * size);
  cell.assign(size, 0);
  for (size_t done = 0; done < rows; done += kBlockRows) {
    const size_t count = std::min(kBlockRows, rows - done);
    const size_t first = backwards ? rows - done - count : done;
    input.apply(in, first, count, gates);
    for (size_t i = 0; i < count; ++i) {
      const size_t row = backwards ? count - 1 - i : i;
      // The weights outgrow the first cache, so each step starts with those that the last ended on.
      if (done + i > 0) recurrent.accumulate(state, gates[row], i % 2);
      kernels().advance(gates[row], size, cell.data(), out[first + row]);
      state.assign(out.from_row(first + row), 1, size);
    }
  }
}

}  // namespace verbeam::formatting

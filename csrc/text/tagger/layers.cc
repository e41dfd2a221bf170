#include "text/tagger/layers.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

// The vector helpers below are always inlined, so how they would be called does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"

// The searches forbid fused multiply-adds, to agree with the GPU bit for bit. A tagger cannot, and
// is half as fast again with them.
#ifdef __clang__
#pragma clang fp contract(fast)
#else
#pragma GCC optimize("fp-contract=fast")
#endif

#define VERBEAM_INLINE inline __attribute__((always_inline))

namespace verbeam::formatting {
namespace {

constexpr size_t kLanes = 8;
constexpr size_t kPanel = 2 * kLanes;
// A lone row takes this many panels at once, to have enough sums in flight.
constexpr size_t kPanelGroup = 4;

// Clang takes the lower alignment only from a typedef.
typedef float Floats __attribute__((vector_size(kLanes * 4), aligned(4), may_alias));
using Ints = int32_t __attribute__((vector_size(kLanes * 4)));

// No reference into the array, which Clang would take to be fully aligned.
VERBEAM_INLINE Floats lanes(const float* values) {
  return *reinterpret_cast<const Floats*>(values);
}
VERBEAM_INLINE void store(float* values, const Floats& vector) {
  *reinterpret_cast<Floats*>(values) = vector;
}

// out[Height, Panels * 16] += in[Height, inputs] x panels
template <size_t Height, size_t Panels>
VERBEAM_INLINE void multiply_tile(Rows in, const float* panels, size_t inputs, Rows out) {
  constexpr size_t kWidth = 2 * Panels;
  Floats sums[Height * kWidth];
#pragma GCC unroll 16
  for (size_t i = 0; i < Height * kWidth; ++i)
    sums[i] = lanes(out[i / kWidth] + i % kWidth * kLanes);
  for (size_t k = 0; k < inputs; ++k) {
#pragma GCC unroll 16
    for (size_t i = 0; i < Height * kWidth; ++i) {
      const size_t column = i % kWidth;
      sums[i] += in[i / kWidth][k] *
                 lanes(panels + (column / 2 * inputs + k) * kPanel + column % 2 * kLanes);
    }
  }
#pragma GCC unroll 16
  for (size_t i = 0; i < Height * kWidth; ++i)
    store(out[i / kWidth] + i % kWidth * kLanes, sums[i]);
}

template <size_t Height, size_t Panels>
VERBEAM_INLINE void multiply_rows(Rows in, const float* group, size_t inputs, Rows out, size_t& row,
                                  size_t rows) {
  const size_t last = row + (rows - row) / Height * Height;
  for (size_t panel = 0; panel < kPanelGroup; panel += Panels) {
    for (size_t at = row; at < last; at += Height) {
      multiply_tile<Height, Panels>({in[at], in.stride}, group + panel * inputs * kPanel, inputs,
                                    {out[at] + panel * kPanel, out.stride});
    }
  }
  row = last;
}

VERBEAM_INLINE void multiply(Rows in, size_t rows, const float* panels, size_t inputs,
                             size_t outputs, Rows out) {
  for (size_t column = 0; column < outputs; column += kPanelGroup * kPanel) {
    const float* group = panels + column * inputs;
    size_t row = 0;
    multiply_rows<6, 1>(in, group, inputs, out.from_column(column), row, rows);
    multiply_rows<4, 1>(in, group, inputs, out.from_column(column), row, rows);
    multiply_rows<2, 2>(in, group, inputs, out.from_column(column), row, rows);
    multiply_rows<1, kPanelGroup>(in, group, inputs, out.from_column(column), row, rows);
  }
}

// 1 / (1 + e^-x), to about seven digits.
VERBEAM_INLINE Floats sigmoid(const Floats& x) {
  constexpr float kLimit = 60, kRounder = 12582912;  // adding 1.5 * 2^23 leaves a whole number
  Floats power = x * -1.44269504f;
  power = power < kLimit ? power : Floats{} + kLimit;
  power = power > -kLimit ? power : Floats{} - kLimit;
  const Floats rounded = power + kRounder;
  const Floats r = (power - (rounded - kRounder)) * 0.693147181f;
  const Floats series =
      1 + r * (1 + r * (0.5f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f + r * (1 / 720.f))))));
  return 1 / (1 + (Floats)((Ints)series + ((Ints)rounded << 23)));
}

VERBEAM_INLINE Floats tanh(const Floats& x) { return 2 * sigmoid(2 * x) - 1; }

// Reads and writes up to a vector past `hidden`.
VERBEAM_INLINE void step(const float* gates, size_t hidden, float* cell, float* state) {
  for (size_t i = 0; i < hidden; i += kLanes) {
    store(cell + i, sigmoid(lanes(gates + hidden + i)) * lanes(cell + i) +
                        sigmoid(lanes(gates + i)) * tanh(lanes(gates + 2 * hidden + i)));
  }
  for (size_t i = 0; i < hidden; i += kLanes) {
    store(state + i, sigmoid(lanes(gates + 3 * hidden + i)) * tanh(lanes(cell + i)));
  }
}

#ifdef __x86_64__
template <auto Function, class... Arguments>
__attribute__((target("avx2,fma"))) void with_avx2(Arguments... arguments) {
  Function(arguments...);
}
#endif

// Runs the function as compiled for the widest vectors that the processor has.
template <auto Function, class... Arguments>
void vectorized(Arguments... arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return with_avx2<Function>(arguments...);
  }
#endif
  Function(arguments...);
}

}  // namespace

Linear::Linear(std::span<const float> weights, std::span<const float> bias, size_t inputs)
    : inputs_(inputs), outputs_(weights.size() / inputs), bias_(bias.begin(), bias.end()) {
  constexpr size_t kGroup = kPanelGroup * kPanel;
  bias_.resize((outputs_ + kGroup - 1) / kGroup * kGroup);
  panels_.resize(bias_.size() * inputs);
  for (size_t output = 0; output < outputs_; ++output) {
    float* column = &panels_[output / kPanel * kPanel * inputs + output % kPanel];
    for (size_t k = 0; k < inputs; ++k) column[k * kPanel] = weights[output * inputs + k];
  }
}

void Linear::apply(Rows in, size_t rows, Rows out, bool accumulate) const {
  if (!accumulate) {
    for (size_t row = 0; row < rows; ++row) std::ranges::copy(bias_, out[row]);
  }
  vectorized<multiply>(in, rows, panels_.data(), inputs_, bias_.size(), out);
}

void Lstm::apply(Rows in, size_t rows, Rows out, bool backwards) const {
  thread_local std::vector<float> gate_store, memory;
  const size_t size = hidden(), stride = input.padded_outputs() + kLanes;
  gate_store.resize(std::max(gate_store.size(), rows * stride));
  memory.assign(2 * (size + kLanes), 0);
  float *cell = memory.data(), *state = cell + size + kLanes;
  const Rows gates{gate_store.data(), stride};
  input.apply(in, rows, gates);
  for (size_t i = 0; i < rows; ++i) {
    const size_t row = backwards ? rows - 1 - i : i;
    if (i > 0) recurrent.apply({state, 0}, 1, {gates[row], 0}, true);
    vectorized<step>(gates[row], size, cell, state);
    std::copy_n(state, size, out[row]);
  }
}

}  // namespace verbeam::formatting

#pragma once

#include <cstring>

#include "text/tagger/kernels/kernels.h"
#include "text/tagger/kernels/vectors.h"

namespace verbeam::formatting {
namespace {

constexpr Quad kFlip = kOffset * 0x01010101u;
constexpr size_t kPanelVectors = 4, kPanel = kPanelVectors * kLanes;
static_assert(kWidestPanel % kPanel == 0);

// Missing lanes are zero.
template <class Vector = Floats>
VERBEAM_INLINE Vector load(const void* from, size_t lanes = kLanes) {
  Vector vector{};
  std::memcpy(&vector, from, 4 * lanes);
  return vector;
}

VERBEAM_INLINE void store(float* to, Floats vector, size_t lanes = kLanes) {
  std::memcpy(to, &vector, 4 * lanes);
}

// Calls visit(first, lanes) for each vector of `count` values.
template <class Visit>
VERBEAM_INLINE void each_vector(size_t count, Visit visit) {
  const size_t rest = count % kLanes;
  for (size_t i = 0; i < count - rest; i += kLanes) visit(i, kLanes);
  if (rest) visit(count - rest, rest);
}

__attribute__((flatten)) float quantize(const float* values, size_t count, Quad* steps) {
  // Magnitudes compare as their bits do. The least is 2^-100, whose inverse is finite.
  Ints widest = Ints{} + (27 << 23);
  each_vector(count, [&](size_t i, size_t lanes) {
    const Ints magnitudes = load<Ints>(values + i, lanes) & INT32_MAX;
    widest = magnitudes > widest ? magnitudes : widest;
  });
  int32_t bits = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) bits = widest[lane] > bits ? widest[lane] : bits;
  const float largest = __builtin_bit_cast(float, bits), factor = 127 / largest;

  // Adding 1.5 * 2^23 leaves the nearest whole number in the low bits.
  constexpr float kRounder = 12582912 + kOffset;
  each_vector(count, [&](size_t i, size_t lanes) {
    const Bytes bytes = low_bytes((Ints)(load(values + i, lanes) * factor + kRounder));
    std::memcpy(steps + i / 4, &bytes, kLanes);
  });
  return largest / 127;
}

template <size_t Height, size_t Panels>
VERBEAM_INLINE void multiply_tile(const Product& product, size_t row, size_t column) {
  constexpr size_t kWidth = Panels * kPanelVectors;
  const size_t quads = product.quads;
  const Quad* in = product.in + row * product.in_stride;
  const Quad* panels = product.weights + column * quads;
  Ints sums[Height * kWidth];
#pragma GCC unroll 32
  for (size_t i = 0; i < Height * kWidth; ++i) {
    sums[i] = load<Ints>(product.weight_sums + column + i % kWidth * kLanes) * -kOffset;
  }
  size_t quad = 0;
  do {
#pragma GCC unroll 32
    for (size_t i = 0; i < Height * kWidth; ++i) {
      const size_t output = i % kWidth * kLanes;
      const Quad* weights = panels + (output / kPanel * quads + quad) * kPanel + output % kPanel;
      const auto steps = static_cast<int32_t>(in[i / kWidth * product.in_stride + quad]);
      sums[i] = dot(sums[i], Ints{} + steps, load<Ints>(weights));
    }
  } while (++quad < quads);
#pragma GCC unroll 32
  for (size_t i = 0; i < Height * kWidth; ++i) {
    const size_t at = row + i / kWidth, output = column + i % kWidth * kLanes;
    const Floats scales = load(product.weight_scales + output) * product.row_scales[at];
    store(product.out + at * product.out_stride + output,
          load(product.start + output) + __builtin_convertvector(sums[i], Floats) * scales);
  }
}

// `product` is a copy, so that no store can seem to change it.
template <size_t Height = kTallest>
__attribute__((noinline)) void multiply_rows(const Product product, size_t row, size_t height) {
  if constexpr (Height > 1) {
    if (height < Height) return multiply_rows<Height - 1>(product, row, height);
  }
  // A lone row takes more outputs at once, to have enough sums in flight.
  constexpr size_t kPanels = Height == 1 ? 2 : 1, kOutputs = kPanels * kPanel;
  const size_t tiled = product.outputs / kOutputs * kOutputs;
  for (size_t done = 0; done < tiled; done += kOutputs) {
    const size_t column = product.from_last_panel ? tiled - kOutputs - done : done;
    multiply_tile<Height, kPanels>(product, row, column);
  }
  if (tiled < product.outputs) multiply_tile<Height, 1>(product, row, tiled);
}

void multiply(const Product& product) {
  // Even heights: a last tile of one row would wait for its weights.
  for (size_t row = 0, tiles = (product.rows + kTallest - 1) / kTallest; tiles > 0; --tiles) {
    const size_t height = (product.rows - row) / tiles;
    multiply_rows(product, row, height);
    row += height;
  }
}

// A minimax ratio of polynomials: within 6e-5, far below a step of a byte, and never past 1.
VERBEAM_INLINE Floats tanh(Floats x) {
  constexpr float kLimit = 5.2f;
  x = x < kLimit ? x : Floats{} + kLimit;
  x = x > -kLimit ? x : Floats{} - kLimit;
  const Floats square = x * x;
  return x * (1572.98791f + square * (158.978333f + square)) /
         (1573.35665f + square * (682.386933f + square * 19.5720845f));
}

VERBEAM_INLINE Floats sigmoid(Floats x) { return 0.5f + 0.5f * tanh(0.5f * x); }

// Two loops, since one would be a chain too long for the processor to overlap its turns.
__attribute__((flatten)) void advance(const float* gates, size_t hidden, float* cell,
                                      float* state) {
  each_vector(hidden, [&](size_t i, size_t lanes) {
    const auto gate = [&](size_t index) { return load(gates + index * hidden + i, lanes); };
    const Floats kept = sigmoid(gate(1)) * load(cell + i, lanes);
    store(cell + i, kept + sigmoid(gate(0)) * tanh(gate(2)), lanes);
  });
  each_vector(hidden, [&](size_t i, size_t lanes) {
    const Floats shown = sigmoid(load(gates + 3 * hidden + i, lanes));
    store(state + i, shown * tanh(load(cell + i, lanes)), lanes);
  });
}

constexpr Kernels compiled_as(const char* name) {
  return {name, kPanel, kFlip, quantize, multiply, advance};
}

}  // namespace
}  // namespace verbeam::formatting

#include "search/transducer/dense.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/simd.h"

// Inlined into a function for each instruction set, whose instructions it then uses.
#define VERBEAM_INLINE inline __attribute__((always_inline))

namespace verbeam::transducer {
namespace {

// Where inputs are skipped, each one's weights must be a long run, or memory fetches the gaps too.
constexpr size_t kPanel = 64, kSkippingPanel = 256;

using Floats4 = float __attribute__((vector_size(16)));

struct Product {
  const Matrix& in;
  Matrix& out;
  const float *panels, *bias;
  bool skips;
  // The inputs to read: with `skips`, those of row r are from starts[r] to starts[r + 1].
  const uint32_t* inputs;
  const size_t* starts;
};

// The sums of kRows rows and kVectors vectors of outputs, which stay in registers.
template <class Vector, size_t kRows, size_t kVectors, bool kSkips>
VERBEAM_INLINE void multiply_tile(const Product& product, size_t row, size_t column) {
  constexpr size_t kLanes = sizeof(Vector) / sizeof(float), kWidth = kVectors * kLanes;
  constexpr size_t kStride = kSkips ? kSkippingPanel : kPanel;
  const size_t width = product.in.width;
  const float* in = product.in[row].data();
  const float* weights = product.panels + column / kStride * kStride * width + column % kStride;
  Vector sums[kRows * kVectors] = {};
  const size_t first = kSkips ? product.starts[row] : 0;
  const size_t end = kSkips ? product.starts[row + 1] : width;
  for (size_t at = first; at < end; ++at) {
    const size_t input = kSkips ? product.inputs[at] : at;
#pragma GCC unroll 32
    for (size_t i = 0; i < kRows * kVectors; ++i) {
      Vector weight;
      std::memcpy(&weight, weights + input * kStride + i % kVectors * kLanes, sizeof weight);
      sums[i] += weight * in[i / kVectors * width + input];
    }
  }
  float totals[kRows * kWidth];
#pragma GCC unroll 32
  for (size_t i = 0; i < kRows * kVectors; ++i) {
    Vector total;
    std::memcpy(&total, product.bias + column + i % kVectors * kLanes, sizeof total);
    total += sums[i];
    std::memcpy(totals + i * kLanes, &total, sizeof total);
  }
  const size_t count = std::min(kWidth, product.out.width - column);
  for (size_t i = 0; i < kRows; ++i) {
    std::copy_n(totals + i * kWidth, count, &product.out[row + i][column]);
  }
}

// One panel, for the rows from `row` on.
template <class Vector, size_t kRows, size_t kVectors, bool kSkips>
VERBEAM_INLINE void multiply_panel(const Product& product, size_t row, size_t first) {
  constexpr size_t kWidth = kVectors * sizeof(Vector) / sizeof(float);
  const size_t end = std::min(first + (kSkips ? kSkippingPanel : kPanel), product.out.width);
  for (; row + kRows <= product.in.rows; row += kRows) {
    for (size_t column = first; column < end; column += kWidth) {
      multiply_tile<Vector, kRows, kVectors, kSkips>(product, row, column);
    }
  }
  if constexpr (kRows > 1) multiply_panel<Vector, kRows - 1, kVectors, kSkips>(product, row, first);
}

// A panel serves all the rows while it is in the cache. kSums is the number of registers to fill.
template <class Vector, size_t kSums>
VERBEAM_INLINE void multiply(const Product& product) {
  const size_t panel = product.skips ? kSkippingPanel : kPanel;
  for (size_t column = 0; column < product.out.width; column += panel) {
    if (product.skips) {
      multiply_panel<Vector, 1, kSums, true>(product, 0, column);
    } else {
      multiply_panel<Vector, kSums / 4, 4, false>(product, 0, column);
    }
  }
}

#ifdef __x86_64__
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

__attribute__((target("avx2"))) void multiply_avx2(const Product& product) {
  multiply<Floats8, 8>(product);
}

__attribute__((target("avx512f"))) void multiply_avx512(const Product& product) {
  multiply<Floats16, 16>(product);
}
#endif

void multiply_fastest(const Product& product) {
#ifdef __x86_64__
  static const bool avx512 = may_use(Simd::kAvx512), avx2 = may_use(Simd::kAvx2);
  if (avx512) return multiply_avx512(product);
  if (avx2) return multiply_avx2(product);
#endif
  multiply<Floats4, 8>(product);
}

}  // namespace

Dense::Dense(const Matrix& weights, std::span<const float> bias, Zeros zeros)
    : inputs_(weights.width),
      outputs_(weights.rows),
      zeros_(zeros),
      bias_(bias.begin(), bias.end()) {
  if (!inputs_ || !outputs_ || (!bias.empty() && bias.size() != outputs_)) {
    reject("weights of shape [", outputs_, ", ", inputs_, "] and a bias of ", bias.size(),
           " values do not make a layer");
  }
  const size_t panel = zeros == Zeros::kCommon ? kSkippingPanel : kPanel;
  bias_.resize((outputs_ + panel - 1) / panel * panel);
  panels_.resize(bias_.size() * inputs_);
  for (size_t first = 0; first < outputs_; first += panel) {
    const size_t count = std::min(panel, outputs_ - first);
    for (size_t input = 0; input < inputs_; ++input) {
      float* run = &panels_[first * inputs_ + input * panel];
      for (size_t i = 0; i < count; ++i) run[i] = weights[first + i][input];
    }
  }
}

void Dense::apply(const Matrix& in, Matrix& out) const {
  out.resize(in.rows, outputs_);
  const bool skips = zeros_ == Zeros::kCommon;
  std::vector<uint32_t> inputs(skips ? in.values.size() : 0);
  std::vector<size_t> starts{0};
  for (size_t row = 0, count = 0; skips && row < in.rows; ++row) {
    for (uint32_t input = 0; input < inputs_; ++input) {
      inputs[count] = input;
      count += in[row][input] != 0;
    }
    starts.push_back(count);
  }
  multiply_fastest({in, out, panels_.data(), bias_.data(), skips, inputs.data(), starts.data()});
}

}  // namespace verbeam::transducer

// Checks the tagger's layers against plain loops, bit for bit, with the instruction set that
// VERBEAM_SIMD allows. It needs no Python, so it runs on an emulated ARM too.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "text/tagger/layers.h"

namespace {

using namespace verbeam::formatting;
using Values = std::vector<float>;

void expect(bool holds, const char* what, size_t size) {
  if (holds) return;
  std::printf("%s: %s differs at size %zu\n", kernels().name, what, size);
  std::exit(1);
}

// Rows of every size of value, among them zeros, and extremes that would saturate 16 bits.
Values random_rows(size_t rows, size_t width) {
  static std::mt19937 random(1);
  Values values;
  for (size_t row = 0; row < rows; ++row) {
    const unsigned kind = random() % 8;
    for (size_t i = 0; i < width; ++i) {
      const float value = std::uniform_real_distribution<float>(-1, 1)(random);
      values.push_back(kind == 7 ? std::copysign(1.f, value) : kind * value / 4);
    }
  }
  return values;
}

struct Rounded {
  Rounded(const float* values, size_t count) {
    float largest = 0x1p-100f;
    for (size_t i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
    for (size_t i = 0; i < count; ++i) steps.push_back(std::lrint(values[i] * (127 / largest)));
    scale = largest / 127;
  }

  std::vector<long> steps;
  float scale;
};

struct PlainLinear {
  PlainLinear(size_t outputs, size_t inputs)
      : weights(random_rows(outputs, inputs)), bias(random_rows(1, outputs)) {
    for (size_t i = 0; i < outputs; ++i) rows.emplace_back(&weights[i * inputs], inputs);
  }

  Values added_to(Values sums, const float* values) const {
    const Rounded in(values, rows[0].steps.size());
    for (size_t output = 0; output < rows.size(); ++output) {
      long sum = 0;
      for (size_t i = 0; i < in.steps.size(); ++i) sum += in.steps[i] * rows[output].steps[i];
      sums[output] += sum * (rows[output].scale * in.scale);
    }
    return sums;
  }

  Values weights, bias;
  std::vector<Rounded> rows;
};

float plain_tanh(float value) {
  const float x = std::clamp(value, -5.2f, 5.2f), square = x * x;
  const float result = x * (1572.98791f + square * (158.978333f + square)) /
                       (1573.35665f + square * (682.386933f + square * 19.5720845f));
  expect(std::abs(result - std::tanh(value)) < 6e-5 && std::abs(result) <= 1, "tanh", 1);
  return result;
}

float plain_sigmoid(float x) { return 0.5f + 0.5f * plain_tanh(0.5f * x); }

void check_linear(size_t inputs, size_t outputs) {
  const PlainLinear plain(outputs, inputs);
  const Linear linear(plain.weights, plain.bias, inputs);
  for (const size_t rows : {1, 2, 3, 4, 5, 6, 13}) {
    Values in = random_rows(rows, inputs);
    ByteRows bytes;
    bytes.assign({in.data(), inputs}, rows, inputs);
    Aligned<float> store;
    const Rows out = Rows::in(store, rows, outputs);
    linear.apply(bytes, 0, rows, out);
    for (size_t row = 0; row < rows; ++row) {
      const Values expected = plain.added_to(plain.bias, &in[row * inputs]);
      expect(std::equal(expected.begin(), expected.end(), out[row]), "a linear layer", inputs);
    }
  }
}

void check_lstm(size_t hidden, size_t rows, bool backwards) {
  constexpr size_t kInputs = 21;
  const PlainLinear input(4 * hidden, kInputs), recurrent(4 * hidden, hidden);
  const Lstm lstm{{input.weights, input.bias, kInputs}, {recurrent.weights, {}, hidden}};
  Values in = random_rows(rows, kInputs), out(rows * hidden), cell(hidden), state(hidden);
  ByteRows bytes;
  bytes.assign({in.data(), kInputs}, rows, kInputs);
  lstm.apply(bytes, rows, {out.data(), hidden}, backwards);
  for (size_t step = 0; step < rows; ++step) {
    const size_t row = backwards ? rows - 1 - step : step;
    const Values gates =
        recurrent.added_to(input.added_to(input.bias, &in[row * kInputs]), state.data());
    for (size_t i = 0; i < hidden; ++i) {
      cell[i] = plain_sigmoid(gates[hidden + i]) * cell[i] +
                plain_sigmoid(gates[i]) * plain_tanh(gates[2 * hidden + i]);
      state[i] = plain_sigmoid(gates[3 * hidden + i]) * plain_tanh(cell[i]);
    }
    expect(std::equal(state.begin(), state.end(), &out[row * hidden]), "an LSTM", hidden);
  }
}

}  // namespace

int main() {
  for (const size_t inputs : {1, 3, 17, 64, 203}) {
    for (const size_t outputs : {1, 16, 50, 128, 275}) check_linear(inputs, outputs);
  }
  check_linear(Linear::kMostInputs, 9);
  for (const size_t hidden : {1, 11, 32, 75}) {
    for (const size_t rows : {1, 10, 48, 101}) {
      for (const bool backwards : {false, true}) check_lstm(hidden, rows, backwards);
    }
  }
  std::printf("%s layers agree with the plain loops\n", kernels().name);
}

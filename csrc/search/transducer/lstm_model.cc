#include "search/transducer/lstm_model.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/interrupt.h"

namespace verbeam::transducer {
namespace {

// So many frames stay in the cache while the weights pass by.
constexpr size_t kBlockFrames = 128;

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
// Within 2e-7 of std::tanh, which takes several times as long.
float hyperbolic_tangent(float x) { return 2 * sigmoid(2 * x) - 1; }

float activated(Activation activation, float x) {
  if (activation == Activation::kRelu) return std::max(x, 0.0f);
  return activation == Activation::kTanh ? hyperbolic_tangent(x) : sigmoid(x);
}

int64_t state_size_of(const LstmModelWeights& weights) {
  size_t size = weights.predictor_projection.weights.rows;
  for (const LstmWeights& layer : weights.layers) size += 2 * layer.recurrent.weights.width;
  return static_cast<int64_t>(size);
}

Dense dense(const LinearWeights& layer, Dense::Zeros zeros = Dense::Zeros::kRare) {
  return {layer.weights, layer.bias, zeros};
}

void check_size(const char* what, size_t size, size_t expected) {
  if (size != expected) reject(what, " is ", size, ", but must be ", expected);
}

void copy_columns(const Matrix& from, size_t first, size_t count, Matrix& to) {
  to.resize(from.rows, count);
  for (size_t row = 0; row < from.rows; ++row) {
    std::copy_n(&from[row][first], count, to[row].data());
  }
}

}  // namespace

Activation activation_named(std::string_view name) {
  if (name == "relu") return Activation::kRelu;
  if (name == "tanh") return Activation::kTanh;
  if (name == "sigmoid") return Activation::kSigmoid;
  reject("the joint's activation must be 'relu', 'tanh' or 'sigmoid', not '", name, "'");
}

LstmModel::LstmModel(LstmModelWeights weights, int64_t blank, std::vector<int64_t> durations,
                     int64_t max_symbols)
    : Model({blank, state_size_of(weights), std::move(durations), max_symbols}),
      embedding_(std::move(weights.embedding)),
      predictor_projection_(dense(weights.predictor_projection)),
      encoder_projection_(dense(weights.encoder_projection)),
      head_(dense(weights.head, weights.activation == Activation::kRelu ? Dense::Zeros::kCommon
                                                                        : Dense::Zeros::kRare)),
      activation_(weights.activation),
      token_gates_(embedding_.rows) {
  if (weights.layers.empty()) reject("the predictor has no layers");
  size_t width = embedding_.width;
  for (const LstmWeights& given : weights.layers) {
    const Layer& layer = layers_.emplace_back(Layer{dense(given.input), dense(given.recurrent)});
    check_size("the width of an LSTM layer's input", layer.input.inputs(), width);
    width = layer.recurrent.inputs();
    check_size("the number of an LSTM layer's gates", layer.input.outputs(), 4 * width);
    check_size("the number of an LSTM layer's gates", layer.recurrent.outputs(), 4 * width);
  }
  check_size("the width of the predictor's output", width, predictor_projection_.inputs());
  check_size("the predictor's projected width", predictor_projection_.outputs(), head_.inputs());
  check_size("the encoder's projected width", encoder_projection_.outputs(), head_.inputs());
  check_size("the number of logits", head_.outputs(), embedding_.rows + facts.durations.size());
}

std::span<const float> LstmModel::gates_of(uint32_t token) const {
  if (token >= token_gates_.size()) {
    reject("the model has ", token_gates_.size(), " tokens, so there is no token ", token);
  }
  TokenGates& gates = token_gates_[token];
  std::call_once(gates.known, [&] {
    const std::span<const float> embedded = embedding_[token];
    Matrix sums;
    layers_.front().input.apply({1, embedded.size(), {embedded.begin(), embedded.end()}}, sums);
    gates.sums = std::move(sums.values);
  });
  return gates.sums;
}

void LstmModel::predict(std::span<const uint32_t> tokens, const Matrix& states,
                        Matrix& next) const {
  check_size("the number of states", states.rows, tokens.size());
  check_size("the size of a state", states.width, facts.state_size);
  next.resize(states.rows, states.width);
  Matrix values, from_input, from_hidden;
  size_t offset = predictor_projection_.outputs();
  for (const Layer& layer : layers_) {
    const bool first = &layer == &layers_.front();
    const size_t size = layer.recurrent.inputs();
    if (!first) layer.input.apply(values, from_input);
    copy_columns(states, offset, size, values);
    layer.recurrent.apply(values, from_hidden);
    for (size_t row = 0; row < states.rows; ++row) {
      const std::span<const float> added = first ? gates_of(tokens[row]) : from_input[row];
      const std::span<const float> sums = from_hidden[row];
      for (size_t i = 0; i < size; ++i) {
        const auto gate = [&](size_t index) {
          return added[index * size + i] + sums[index * size + i];
        };
        const float cell = sigmoid(gate(1)) * states[row][offset + size + i] +
                           sigmoid(gate(0)) * hyperbolic_tangent(gate(2));
        next[row][offset + size + i] = cell;
        next[row][offset + i] = values[row][i] = sigmoid(gate(3)) * hyperbolic_tangent(cell);
      }
    }
    offset += 2 * size;
  }
  predictor_projection_.apply(values, from_hidden);
  for (size_t row = 0; row < states.rows; ++row) {
    std::ranges::copy(from_hidden[row], next[row].begin());
  }
}

void LstmModel::join(const Matrix& frames, const Matrix& states, Matrix& logits) const {
  check_size("the number of states", states.rows, frames.rows);
  check_size("the size of a state", states.width, facts.state_size);
  if (logits.width != head_.outputs()) {
    reject("the model has ", embedding_.rows, " tokens, the blank among them, but the decoder has ",
           logits.width - facts.durations.size());
  }
  Matrix sums = frames;
  for (size_t row = 0; row < sums.rows; ++row) {
    for (size_t i = 0; i < sums.width; ++i) {
      sums[row][i] = activated(activation_, sums[row][i] + states[row][i]);
    }
  }
  head_.apply(sums, logits);
}

Matrix LstmModel::project(Matrix encoded) const {
  if (encoded.width != encoder_projection_.inputs()) {
    reject("the model takes the encoder's last_hidden_state, as [frames, ",
           encoder_projection_.inputs(), "], but the shape is [", encoded.rows, ", ", encoded.width,
           "]");
  }
  Matrix frames, block, projected;
  frames.resize(encoded.rows, head_.inputs());
  for (size_t first = 0; first < encoded.rows; first += kBlockFrames) {
    check_interrupt();
    block.resize(std::min(kBlockFrames, encoded.rows - first), encoded.width);
    std::copy_n(encoded[first].data(), block.values.size(), block.values.data());
    encoder_projection_.apply(block, projected);
    std::ranges::copy(projected.values, frames[first].data());
  }
  return frames;
}

}  // namespace verbeam::transducer

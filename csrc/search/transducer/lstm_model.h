#pragma once

#include <mutex>
#include <string_view>

#include "search/transducer/dense.h"

namespace verbeam::transducer {

// `weights` is [outputs, inputs].
struct LinearWeights {
  Matrix weights;
  std::vector<float> bias;
};

// With torch's order of gates: input, forget, cell, output.
struct LstmWeights {
  LinearWeights input, recurrent;
};

enum class Activation : uint8_t { kRelu, kTanh, kSigmoid };
Activation activation_named(std::string_view name);

struct LstmModelWeights {
  Matrix embedding;  // a row for each token, the blank among them
  std::vector<LstmWeights> layers;
  LinearWeights predictor_projection, encoder_projection, head;
  Activation activation;  // of the two projections' sum, which the head takes
};

// The predictor and the joint of Parakeet and the other transducers of NeMo. A state is the
// predictor's projected output, and then each layer's hidden and cell values.
class LstmModel : public Model {
 public:
  // Rejects shapes that do not fit together.
  LstmModel(LstmModelWeights weights, int64_t blank, std::vector<int64_t> durations,
            int64_t max_symbols);

  void predict(std::span<const uint32_t> tokens, const Matrix& states, Matrix& next) const override;
  void join(const Matrix& frames, const Matrix& states, Matrix& logits) const override;
  Matrix project(Matrix encoded) const override;
  bool is_thread_safe() const override { return true; }

  size_t logit_count() const { return head_.outputs(); }

 private:
  struct Layer {
    Dense input, recurrent;
  };
  struct TokenGates {
    std::once_flag known;
    std::vector<float> sums;
  };

  // What a token adds to the first layer's gates. Speech uses few tokens, so each is kept.
  std::span<const float> gates_of(uint32_t token) const;

  Matrix embedding_;
  std::vector<Layer> layers_;
  Dense predictor_projection_, encoder_projection_, head_;
  Activation activation_;
  mutable std::vector<TokenGates> token_gates_;
};

}  // namespace verbeam::transducer

// What the search asks of a transducer. docs/transducers.md describes it for users.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emissions/emissions.h"

namespace verbeam::transducer {

// Rows of floats, one after another.
struct Matrix {
  size_t rows = 0, width = 0;
  std::vector<float> values = {};

  void resize(size_t new_rows, size_t new_width) {
    rows = new_rows;
    width = new_width;
    values.resize(rows * width);
  }
  std::span<float> operator[](size_t row) { return {values.data() + row * width, width}; }
  std::span<const float> operator[](size_t row) const {
    return {values.data() + row * width, width};
  }
};

// A copy of values in the host's memory.
Matrix as_matrix(const Emissions& values);

inline constexpr int64_t kUsualMaxSymbols = 10;

struct ModelFacts {
  int64_t blank;
  int64_t state_size;              // in floats
  std::vector<int64_t> durations;  // in frames; none for RNN-T
  int64_t max_symbols;             // after this many tokens in one frame, the next frame is due

  bool operator==(const ModelFacts&) const = default;
};

// A predictor and a joint. Each call is a batch, whose rows do not affect each other.
class Model {
 public:
  // Rejects facts that are out of range.
  explicit Model(ModelFacts given);
  virtual ~Model() = default;

  // The state after each token. A text starts with the blank, after a state of zeros.
  virtual void predict(std::span<const uint32_t> tokens, const Matrix& states,
                       Matrix& next) const = 0;
  // A logit for each token, the blank among them, and then for each duration.
  virtual void join(const Matrix& frames, const Matrix& states, Matrix& logits) const = 0;

  // Turns the encoder's output into the frames that join() takes.
  virtual Matrix project(Matrix encoded) const { return encoded; }
  // If not, only the caller's thread calls it.
  virtual bool is_thread_safe() const { return false; }
  // Two wrappers may stand for one model.
  bool is_same(const Model& other) const { return facts == other.facts && wraps_same(other); }

  const ModelFacts facts;

 private:
  virtual bool wraps_same(const Model& other) const { return this == &other; }
};

}  // namespace verbeam::transducer

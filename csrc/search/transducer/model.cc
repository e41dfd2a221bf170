#include "search/transducer/model.h"

#include "base/error.h"

namespace verbeam::transducer {
namespace {

constexpr int64_t kMostStateSize = 1 << 24, kLongestDuration = 1000, kMostSymbols = 1000;

void check(const char* name, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    reject("the model's ", name, " must be from ", least, " to ", most, ", not ", value);
  }
}

}  // namespace

Matrix as_matrix(const Emissions& values) {
  Matrix matrix;
  matrix.resize(values.frames, values.tokens);
  const bool plain = values.dtype == DType::kFloat32 && values.token_stride == sizeof(float);
  for (size_t row = 0; row < matrix.rows && matrix.width; ++row) {
    const std::span<float> out = matrix[row];
    if (plain) {
      std::memcpy(out.data(), values.row(row), out.size_bytes());
    } else {
      for (size_t column = 0; column < out.size(); ++column)
        out[column] = value_at(values, row, column);
    }
  }
  return matrix;
}

Model::Model(ModelFacts given) : facts(std::move(given)) {
  check("state_size", facts.state_size, 1, kMostStateSize);
  check("max_symbols", facts.max_symbols, 1, kMostSymbols);
  check("number of durations", static_cast<int64_t>(facts.durations.size()), 0, kLongestDuration);
  for (const int64_t duration : facts.durations) check("durations", duration, 0, kLongestDuration);
}

}  // namespace verbeam::transducer

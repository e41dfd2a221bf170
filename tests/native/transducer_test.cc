#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "search/transducer/lstm_model.h"
#include "search/transducer/stream.h"
#include "tests/native/toy_speech.h"

namespace verbeam::testing {
namespace {

using transducer::LstmModel;
using transducer::Matrix;

constexpr size_t kWidth = 5;

Matrix random_matrix(size_t rows, size_t width, uint32_t seed) {
  std::mt19937 random(seed);
  Matrix matrix;
  matrix.resize(rows, width);
  for (float& value : matrix.values) value = std::normal_distribution<float>()(random);
  return matrix;
}

std::shared_ptr<const LstmModel> random_model(std::vector<int64_t> durations) {
  uint32_t seed = 0;
  const auto linear = [&](size_t outputs, size_t inputs) -> transducer::LinearWeights {
    seed += 2;
    return {random_matrix(outputs, inputs, seed), random_matrix(1, outputs, seed + 1).values};
  };
  transducer::LstmModelWeights weights{
      random_matrix(kTokenCount, 3, 0),
      {{linear(28, 3), linear(28, 7)}, {linear(8, 7), linear(8, 2)}},
      linear(6, 2),
      linear(6, kWidth),
      linear(kTokenCount + durations.size(), 6),
      transducer::Activation::kRelu};
  return std::make_shared<LstmModel>(std::move(weights), 0, std::move(durations), 2);
}

Emissions rows_of(const Matrix& matrix, size_t first = 0, size_t most = SIZE_MAX) {
  return {reinterpret_cast<const char*>(matrix[first].data()), std::min(most, matrix.rows - first),
          matrix.width, kWidth * sizeof(float), sizeof(float)};
}

class Transducers : public ::testing::Test {
 protected:
  static Settings narrow_settings() {
    Settings settings = usual_settings();
    settings.beam_size = 6, settings.threads = 3;
    return settings;
  }

  const Settings settings = narrow_settings();
  const std::shared_ptr<const Scorer> scorer = std::make_shared<Scorer>(
      std::make_shared<Lexicon>(
          letter_tokens(LanguageModel::load(VERBEAM_ROOT "tests/lm/fixtures/pruned.arpa"))),
      weights_of(settings));
  const transducer::Decoder decoder{scorer, settings};
  const std::shared_ptr<const Boost> boost =
      scorer->compile_boost(std::vector<PhraseSpec>{{"Red Boat", "red boat", 3}, {"", "a", -1}});
};

TEST(Dense, EqualsPlainSumsForAnyShape) {
  for (const auto zeros : {transducer::Dense::Zeros::kRare, transducer::Dense::Zeros::kCommon}) {
    for (const size_t outputs : {1, 63, 64, 257}) {
      const Matrix weights = random_matrix(outputs, 9, 1), bias = random_matrix(1, outputs, 2);
      Matrix in = random_matrix(outputs % 8, 9, 3), out;
      for (float& value : in.values) value = std::max(value, 0.0f);
      transducer::Dense(weights, bias.values, zeros).apply(in, out);
      for (size_t row = 0; row < in.rows; ++row) {
        for (size_t output = 0; output < outputs; ++output) {
          float sum = bias[0][output];
          for (size_t i = 0; i < in.width; ++i) sum += in[row][i] * weights[output][i];
          ASSERT_NEAR(out[row][output], sum, 1e-4);
        }
      }
    }
  }
}

TEST_F(Transducers, ChunksChangeNothingAndARefusedOneLeavesNoTrace) {
  for (const auto& model : {random_model({}), random_model({0, 1, 4})}) {
    const Matrix frames = random_matrix(90, kWidth, 4);
    Matrix broken = frames;
    broken.values.back() = NAN;
    const Transcript whole = decoder.decode(*model, {rows_of(frames), boost.get()}, 1).front();
    ASSERT_FALSE(whole.tokens.empty());
    transducer::Stream stream(decoder, model, boost, true);
    for (size_t first = 0; first < frames.rows; first += 7) {
      stream.feed(rows_of(frames, first, 7));
      EXPECT_THROW(stream.feed(rows_of(broken)), std::invalid_argument);
    }
    const Transcript fed = stream.finish();
    EXPECT_EQ(fed.text, whole.text);
    EXPECT_EQ(fed.tokens, whole.tokens);
    EXPECT_EQ(fed.score, whole.score);

    transducer::Stream flushed(decoder, model, boost, false);
    for (size_t first = 0; first < frames.rows; first += 7) {
      flushed.feed(rows_of(frames, first, 7));
      const Update update = flushed.flush().updates.front();
      EXPECT_EQ(update.final_end, update.end);
    }
    EXPECT_EQ(flushed.finish().text, "");
  }
}

using ThreadsOfTransducers = Transducers;

TEST_F(ThreadsOfTransducers, ShareAModelThatFillsItsCache) {
  std::vector<Matrix> frames;
  std::vector<transducer::Utterance> batch;
  for (uint32_t seed = 0; seed < 7; ++seed) frames.push_back(random_matrix(3 * seed, kWidth, seed));
  for (const Matrix& each : frames) batch.push_back({rows_of(each), boost.get()});
  std::vector<std::vector<Transcript>> alone;
  for (const auto& item : batch) alone.push_back(decoder.decode(*random_model({0, 2}), item, 2));
  const auto model = random_model({0, 2});
  const auto use = [&] { EXPECT_EQ(decoder.decode_batch(*model, batch, 2), alone); };
  const std::jthread other(use);
  use();
}

}  // namespace
}  // namespace verbeam::testing

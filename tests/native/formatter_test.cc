#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "tests/native/toy_speech.h"
#include "tests/native/toy_text.h"
#include "text/tagger/compact_network.h"

namespace verbeam::testing {
namespace {

using namespace formatting;

constexpr std::string_view kScript =
    "we\n"
    "paid\n"
    "twenty\t3\t_3\t_2\n"
    "five\t3\t5_\n"
    "dollars\t3001\t_$<<\n"
    "for\n"
    "an\n"
    "iphone\t0030\n";

std::vector<std::string> formatted(const Formatter& formatter, std::vector<std::string> given,
                                   int threads) {
  std::vector<Text> texts(given.size());
  for (size_t i = 0; i < given.size(); ++i) texts[i].text = given[i];
  formatter.format(texts, threads);
  for (size_t i = 0; i < given.size(); ++i) given[i] = texts[i].text;
  return given;
}

void expect_threads_agree(const Formatter& formatter) {
  std::vector<std::string> texts{"we paid twenty five dollars"};
  while (texts.size() < 24) texts.push_back(texts.back() + " for an iphone the cat of zoë");
  const std::vector<std::string> expected = formatted(formatter, texts, 1);
  EXPECT_NE(expected, texts);
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 3; ++caller) {
    callers.emplace_back([&] { EXPECT_EQ(formatted(formatter, texts, 3), expected); });
  }
}

TEST(Formatter, TheSpanCheckPassesOverATagThatChangesTheValue) {
  const std::vector<ScriptRow> script = parse_script(kScript);
  EXPECT_EQ(formatted(scripted_formatter(script, false), {spoken_text(script)}, 1)[0],
            "We paid $35, for an iPhone.");
  EXPECT_EQ(formatted(scripted_formatter(script, true), {spoken_text(script)}, 1)[0],
            "We paid $25, for an iPhone.");
}

TEST(Threads, ShareAFormatterAndItsReadings) {
  expect_threads_agree(scripted_formatter(parse_script(kScript), true));
}

TEST(Threads, ShareAPunctuationModel) {
  Formatter formatter{true, true, true, {}, {}, {}, {}};
  formatter.hyper_string.emplace(LanguageModel::load(VERBEAM_ROOT "fuzz/inputs/arpa/small.arpa"),
                                 HyperStringSettings{{}, 4});
  EXPECT_EQ(formatted(formatter, {"the cat"}, 1)[0], "The cat.");
  expect_threads_agree(formatter);
}

// The sizes are odd, so that every vector loop has a remainder.
TEST(Threads, ShareACompactNetwork) {
  constexpr size_t kPiece = 5, kPair = 3, kHidden = 7, kWidth = 9;
  std::minstd_rand random(1);
  const auto values = [&](size_t count) {
    std::vector<float> drawn(count);
    for (float& value : drawn) value = static_cast<float>(random() % 200) / 100 - 1;
    return drawn;
  };
  const auto linear = [&](size_t outputs, size_t inputs) {
    return Linear(values(outputs * inputs), values(outputs), inputs);
  };
  const auto lstm = [&] {
    return Lstm{linear(4 * kHidden, kPiece + kPair), linear(4 * kHidden, kHidden)};
  };
  const std::vector<float> pieces = values(4 * kPiece), pairs = values(11 * kPair);
  CompactWeights weights{};
  weights.pieces = {4, kPiece}, weights.pieces.values = pieces.data();
  weights.pairs = {11, kPair}, weights.pairs.values = pairs.data();
  weights.layers.push_back({lstm(), lstm()});
  weights.mix = linear(kWidth, 2 * kHidden + kPiece + kPair);
  weights.marks = linear(kHeadMarks, kWidth);
  weights.cases = linear(kCaseCount, kWidth);
  Formatter formatter{true, true, true, {}, {}, Casing(std::vector<std::string>()), {}};
  formatter.network = std::make_shared<CompactNetwork>(CompactPieces("[NONE]\n[ENDING]\nwe\ncat"),
                                                       std::move(weights));
  expect_threads_agree(formatter);
}

}  // namespace
}  // namespace verbeam::testing

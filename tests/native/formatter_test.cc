#include <gtest/gtest.h>

#include <thread>

#include "tests/native/toy_speech.h"
#include "tests/native/toy_text.h"
#include "text/format/timed_words.h"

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

TEST(Formatter, TheCheckPassesOverATagThatChangesTheValue) {
  const std::vector<ScriptRow> script = parse_script(kScript);
  FormatterOptions unchecked;
  unchecked.check = false;
  EXPECT_EQ(formatted(*scripted_formatter(script, unchecked), {spoken_text(script)}, 1)[0],
            "We paid $35, for an iPhone.");
  EXPECT_EQ(formatted(*scripted_formatter(script), {spoken_text(script)}, 1)[0],
            "We paid $25, for an iPhone.");
}

TEST(Threads, ShareAFormatterAndItsReadings) {
  expect_threads_agree(*scripted_formatter(parse_script(kScript)));
}

TEST(Threads, ShareAPunctuationModel) {
  FormatterOptions options;
  options.itn = false;
  options.punctuation_lm = LanguageModel::load(VERBEAM_ROOT "fuzz/inputs/arpa/small.arpa");
  options.mark_bonuses = {{",", 0}, {".", 0}, {"?", 0}};
  options.beam = 4;
  const auto formatter = assemble(options).formatter;
  EXPECT_EQ(formatted(*formatter, {"the cat"}, 1)[0], "The cat.");
  expect_threads_agree(*formatter);
}

// Its sizes are odd, so that every vector loop has a remainder.
TEST(Threads, ShareACompactNetwork) {
  FormatterOptions options;
  options.model = [] { return read_tagger(VERBEAM_ROOT "tests/stored/version-1/tagger-compact"); };
  expect_threads_agree(*assemble(options).formatter);
}

TEST(TimedWords, AWordHasTheKindOfItsOriginUnlessItIsUnchanged) {
  TimedText spoken = TimedText::from_text("pay 4111 five dollars 7");
  spoken.words[1].kind = "card";
  spoken.words[4].kind = "cardinal";
  Text written;
  written.text = "Pay 4111, $5 7th";
  written.origins = {{0, 1}, {1, 2}, {2, 4}, {4, 5}};
  written.origins[1].kind = "cardinal";
  written.origins[2].kind = "money";
  written.origins[3].kind = "ordinal";
  std::vector<std::string> kinds;
  for (const TimedWord& word : spoken.written_words(written)) kinds.push_back(word.kind);
  EXPECT_EQ(kinds, (std::vector<std::string>{"", "card", "money", "ordinal"}));
}

}  // namespace
}  // namespace verbeam::testing

#include "search/align/aligner.h"

#include <gtest/gtest.h>

#include <random>

#include "base/unicode.h"
#include "lexicon/search_tables.h"
#include "search/align/fixed_tokens.h"
#include "tests/native/toy_speech.h"

namespace verbeam::testing {
namespace {

class Alignment : public ::testing::Test {
 protected:
  static Settings threaded() {
    Settings settings = usual_settings();
    settings.threads = 3;
    return settings;
  }

  static void check(const Transcript& found, std::string_view text, size_t frames) {
    ASSERT_EQ(found.words.size(), unicode::words_in(text).size());
    uint32_t start = 0;
    for (const Word& word : found.words) {
      if (word.start_frame == kUntimed) continue;
      EXPECT_LE(std::exchange(start, word.start_frame), word.start_frame);
      EXPECT_LT(word.start_frame, word.end_frame);
      EXPECT_LE(word.end_frame, frames);
    }
  }

  const TokenSet tokens = letter_set();
  const SearchTables tables{{tokens, nullptr, "", nullptr, false}};
  const Decoder decoder{tables.lexicon(), threaded()};
  const Aligner aligner{decoder, tables, 0.02};
};

TEST_F(Alignment, TimesWhatIsSaid) {
  const Speech speech("um doctor lee paid five dollars");
  const Transcript found = aligner.align({speech.emissions(), "Dr. Lee reluctantly paid $5."});
  std::vector<uint32_t> starts;
  for (const Word& word : found.words) starts.push_back(word.start_frame);
  EXPECT_EQ(starts, (std::vector<uint32_t>{3, 17, kUntimed, 25, 35}));
  EXPECT_THROW(aligner.align({speech.emissions(), "Turn right."}), ScriptMismatch);
}

TEST_F(Alignment, KeepsItsOrderOnOddScriptsAndThreads) {
  // Written, and said.
  constexpr std::string_view kParts[][2] = {{"the miller ", "the miller "},
                                            {"Boat, ", "boat "},
                                            {"$5 million ", "five million dollars "},
                                            {"1 / 4 ", "quarter "},
                                            {"— ", ""},
                                            {"", "um "},
                                            {"Москва ", "moskva "},
                                            {"北京2008", "x "},
                                            {"'' ", ""},
                                            {"a.b@c.org\n", "a dot b "},
                                            {"red ", ""},
                                            {"\x01\u200b\u0301 ", "q"},
                                            {"\n-Dr. É: ", ""},
                                            {"[1] (a ", ""},
                                            {"b) ♪] ", "b "},
                                            {"\n—", ""}};
  std::mt19937 random(0);
  std::vector<std::string> texts(60);
  std::vector<Speech> speeches;
  std::vector<Aligner::Recording> batch;
  speeches.reserve(texts.size());
  for (std::string& text : texts) {
    std::string said;
    for (size_t count = random() % 25; count > 0; --count) {
      const auto& part = kParts[random() % std::size(kParts)];
      text += part[0];
      said += part[1];
    }
    batch.push_back({speeches.emplace_back(said, random() % 11, random()).emissions(), text});
  }
  const std::vector<Aligner::Result> results = aligner.align_batch(batch);
  size_t aligned = 0;
  for (size_t item = 0; item < batch.size(); ++item) {
    const auto* found = std::get_if<Transcript>(&results[item]);
    if (!found) continue;
    ++aligned;
    check(*found, texts[item], speeches[item].frames());
    EXPECT_EQ(*found, aligner.align(batch[item]));
  }
  EXPECT_GT(aligned, 40u);
}

TEST_F(Alignment, SearchesALongStretchFromBothEnds) {
  std::mt19937 random(0);
  std::string text;
  for (int at = 1; at < 1200; ++at) text += at % 6 ? kLetters[random() % kLetters.size()] : ' ';
  Speech speech(text);
  for (size_t at = 0; at < text.size(); at += 3) speech.mishear(at, 'q');
  const Transcript found = aligner.align({speech.emissions(), text});
  check(found, text, speech.frames());
  for (size_t at = 0; at < found.words.size(); ++at) {
    EXPECT_NEAR(found.words[at].start_frame, 12 * at, 3);
  }
}

TEST(FixedTokens, FollowsThePeaksAtEveryLength) {
  std::string text;
  std::vector<int64_t> targets, expected;
  for (size_t at = 0; at < 40; ++at) {
    text += kLetters[at / 2];
    targets.push_back(2 + at / 2);
    expected.insert(expected.end(), {targets.back(), 0});
    const Speech speech(text, 3);
    std::vector<int64_t> path(speech.frames());
    align::align_fixed_tokens(speech.logits.data(), kTokenCount, targets, 0, path);
    EXPECT_EQ(path, expected);
  }
}

}  // namespace
}  // namespace verbeam::testing

// Under ASan this checks the header's rules of ownership, and under TSan those of threads.
#include <gtest/gtest.h>
#include <verbeam/verbeam.h>

#include <thread>

#include "tests/native/toy_speech.h"

namespace verbeam::testing {
namespace {

verbeam_status create(const char* lm, verbeam_decoder** decoder) {
  std::vector<std::string> names{"<blank>", "|"};
  for (const char letter : kLetters) names.push_back({letter});
  std::vector<const char*> tokens;
  for (const std::string& name : names) tokens.push_back(name.c_str());
  verbeam_options* options;
  verbeam_options_create(&options);
  verbeam_options_set_tokens(options, tokens.data(), tokens.size());
  verbeam_status status = verbeam_options_set_text(options, "lm", lm);
  if (status == VERBEAM_OK) status = verbeam_decoder_create(options, decoder);
  verbeam_options_free(options);
  return status;
}

TEST(Threads, ShareADecoderThroughTheCApi) {
  verbeam_decoder* decoder;
  ASSERT_EQ(create(VERBEAM_ROOT "tests/lm/fixtures/stored-1.vlm", &decoder), VERBEAM_OK);
  const auto use = [decoder] {
    const Speech speech("the cat saw gpt four");
    verbeam_emissions emissions{};
    emissions.data = speech.logits.data();
    emissions.frames = speech.frames(), emissions.columns = kTokenCount;
    const char* const phrase = "GPT-4";
    verbeam_boost* boost;
    ASSERT_EQ(verbeam_boost_create(decoder, &phrase, nullptr, nullptr, 1, &boost), VERBEAM_OK);
    verbeam_transcript* transcript;
    ASSERT_EQ(verbeam_decode(decoder, &emissions, boost, 2, &transcript), VERBEAM_OK);
    verbeam_boost_free(boost);
    EXPECT_STREQ(transcript->text, "the cat saw GPT-4");
    EXPECT_STREQ(transcript->words[1].text, "cat");
    verbeam_transcript_free(transcript);
    --emissions.columns;
    EXPECT_EQ(verbeam_decode(decoder, &emissions, nullptr, 1, &transcript), VERBEAM_INVALID);
    EXPECT_TRUE(std::string_view(verbeam_last_error()).starts_with("emissions are laid out"));
  };
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 3; ++caller) callers.emplace_back(use);
  callers.clear();
  verbeam_decoder_free(decoder);
}

TEST(Threads, ShareAFormatterThroughTheCApi) {
  verbeam_formatter_options* options;
  verbeam_formatter_options_create(&options);
  verbeam_formatter_options_set_text(options, "model",
                                     VERBEAM_ROOT "pypkg/verbeam/models/tagger-en");
  verbeam_formatter* formatter;
  ASSERT_EQ(verbeam_formatter_create(options, &formatter), VERBEAM_OK);
  verbeam_formatter_options_free(options);
  const auto use = [formatter] {
    verbeam_written* written;
    ASSERT_EQ(verbeam_format(formatter, "we paid five dollars", &written), VERBEAM_OK);
    EXPECT_STREQ(written->text, "We paid $5.");
    EXPECT_STREQ(written->words[2].text, "$5.");
    EXPECT_EQ(written->kinds[1], nullptr);
    verbeam_written_free(written);
  };
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < 3; ++caller) callers.emplace_back(use);
  callers.clear();

  // A live text outlives its formatter and the words that it was fed, and a result outlives it.
  verbeam_live* live;
  ASSERT_EQ(verbeam_live_create(formatter, &live), VERBEAM_OK);
  verbeam_formatter_free(formatter);
  verbeam_written* written;
  std::string final_words;
  const auto take = [&] {
    for (size_t at = 0; at < written->word_count; ++at) {
      final_words += written->words[at].text + std::string(" ");
    }
    verbeam_written_free(written);
  };
  for (const std::string text : {"we paid", "five", "dollars"}) {
    verbeam_word word{};
    word.text = text.c_str();
    ASSERT_EQ(verbeam_live_feed(live, &word, 1, &written), VERBEAM_OK);
    take();
  }
  ASSERT_EQ(verbeam_live_finish(live, &written), VERBEAM_OK);
  verbeam_live_free(live);
  take();
  EXPECT_EQ(final_words, "We paid $5. ");
}

TEST(CApi, AFailureLeaksNothing) {
  verbeam_decoder* decoder;
  EXPECT_EQ(create(VERBEAM_ROOT "absent", &decoder), VERBEAM_FILE_ERROR);
  EXPECT_EQ(create(VERBEAM_ROOT "LICENSE", &decoder), VERBEAM_INVALID);
}

}  // namespace
}  // namespace verbeam::testing

#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "tests/native/toy_speech.h"

namespace verbeam::testing {
namespace {

constexpr std::string_view kSentence = "the old miller likes a red boat in the garden";

std::shared_ptr<const LanguageModel> word_model() {
  return LanguageModel::load(VERBEAM_ROOT "tests/lm/fixtures/pruned.arpa");
}

std::shared_ptr<const Decoder> make_decoder(std::shared_ptr<const LanguageModel> lm,
                                            Settings settings = usual_settings()) {
  return std::make_shared<Decoder>(std::make_shared<Lexicon>(letter_tokens(lm)), settings);
}

Transcript best(const Decoder& decoder, const Speech& speech, const Boost* boost = nullptr) {
  return decoder.decode({speech.emissions(), boost}, 1).front();
}

std::string summary(const Transcript& transcript) {
  std::string text = concatenate(transcript.text, " ", transcript.score);
  for (const Word& word : transcript.words) text += concatenate(" ", word.start_frame);
  return text;
}

std::vector<Speech> noisy_speeches(uint32_t count) {
  std::vector<Speech> speeches;
  for (uint32_t seed = 0; seed < count; ++seed) speeches.emplace_back(kSentence, 4, seed);
  return speeches;
}

TEST(Search, WithoutAModelWritesTheBestTokens) {
  const Transcript found = best(*make_decoder(nullptr), Speech("hello you", 4));
  EXPECT_EQ(summary(found), "hello you 144 0 12");
}

TEST(Search, TheModelMendsALetterAndAddsItsScore) {
  Speech speech("the cat saw a red boat");
  speech.mishear(4, 'k');
  EXPECT_EQ(best(*make_decoder(nullptr), speech).text, "the kat saw a red boat");
  const auto model = word_model();
  const Transcript found = best(*make_decoder(model), speech);
  EXPECT_EQ(found.text, "the cat saw a red boat");
  EXPECT_NEAR(found.score, 8.0 * speech.frames() + model->score(found.text, true, true), 1e-3);
}

TEST(Search, NbestTextsDifferAndDescend) {
  const auto found = make_decoder(word_model())->decode({Speech(kSentence, 7).emissions()}, 5);
  ASSERT_EQ(found.size(), 5);
  for (size_t i = 1; i < found.size(); ++i) {
    EXPECT_NE(found[i].text, found[i - 1].text);
    EXPECT_LE(found[i].score, found[i - 1].score);
  }
}

TEST(Search, ReadsNoByteOutsideTheEmissions) {
  const auto decoder = make_decoder(nullptr);
  for (const std::string_view text : {"", "a", "abc", "abcdefghi"}) {
    EXPECT_EQ(best(*decoder, Speech(text)).text, text);
  }
}

TEST(Search, TheEmulatedGpuAgrees) {
  Settings settings = usual_settings();
  settings.backend = Backend::kCuda;
  settings.platform = cuda::Platform::kEmulator;
  const auto model = word_model();
  const Speech speech("a red boat", 4);
  EXPECT_EQ(summary(best(*make_decoder(model, settings), speech)),
            summary(best(*make_decoder(model), speech)));
}

TEST(Boost, WritesAPhraseThatWouldLose) {
  const auto decoder = make_decoder(word_model());
  Speech speech("we saw nova grid");
  speech.mishear(9, 'b');
  EXPECT_EQ(best(*decoder, speech).text, "we saw noba grid");
  const PhraseSpec phrases[] = {{"NovaGrid", "nova grid", 1}, {"nova scotia", "nova scotia", 1}};
  const auto boost = decoder->scorer().compile_boost(phrases);
  EXPECT_EQ(best(*decoder, speech, boost.get()).text, "we saw NovaGrid");
  EXPECT_EQ(decode_in_chunks(decoder, speech, 3, boost).text, "we saw NovaGrid");
}

TEST(Stream, ChunksOfAnySizeGiveTheWholeResult) {
  const auto decoder = make_decoder(word_model());
  const Speech speech(concatenate(kSentence, " ", kSentence, " ", kSentence, " ", kSentence), 4);
  for (const size_t frames : {1, 7, 300, 1000}) {
    EXPECT_EQ(summary(decode_in_chunks(decoder, speech, frames)), summary(best(*decoder, speech)));
  }
}

TEST(Stream, WithoutAModelOutlivesTheStepsThatItDrops) {
  const std::string text(300, 'a');
  EXPECT_EQ(decode_in_chunks(make_decoder(nullptr), Speech(text), 2).text, text);
}

TEST(Stream, ARejectedChunkAdvancesNoStreamOfTheBatch) {
  const auto decoder = make_decoder(nullptr);
  Stream first(decoder, nullptr, true), second(decoder, nullptr, true);
  Stream* const streams[] = {&first, &second};
  const Speech lengthy(std::string(200, 'x')), good("ab");
  Speech bad("cd");
  bad.logits[3] = NAN;
  const Emissions chunks[] = {lengthy.emissions(), bad.emissions()};
  EXPECT_THROW(Stream::feed_batch(*decoder, streams, chunks), std::invalid_argument);
  first.feed(good.emissions());
  EXPECT_EQ(first.finish().text, "ab");
}

TEST(Threads, ShareOneDecoderAndOneBoostList) {
  Settings settings = usual_settings();
  settings.threads = 3;
  const auto decoder = make_decoder(word_model(), settings);
  const PhraseSpec phrase{"Red Boat", "red boat", 1};
  const auto boost = decoder->scorer().compile_boost({&phrase, 1});
  const std::vector<Speech> speeches = noisy_speeches(8);
  std::vector<Utterance> requests;
  std::vector<std::string> expected;
  for (const Speech& speech : speeches) {
    requests.push_back({speech.emissions(), boost.get()});
    expected.push_back(summary(best(*decoder, speech, boost.get())));
  }
  std::vector<std::jthread> callers;
  for (size_t caller = 0; caller < 4; ++caller) {
    callers.emplace_back([&, caller] {
      const auto found = decoder->decode_batch(requests, 1);
      for (size_t i = 0; i < found.size(); ++i)
        EXPECT_EQ(summary(found[i]->unpack()[0]), expected[i]);
      EXPECT_EQ(summary(decode_in_chunks(decoder, speeches[caller], 9, boost)), expected[caller]);
    });
  }
}

TEST(Threads, FeedABatchOfStreams) {
  Settings settings = usual_settings();
  settings.threads = 4;
  const auto decoder = make_decoder(word_model(), settings);
  const std::vector<Speech> speeches = noisy_speeches(24);
  std::vector<std::unique_ptr<Stream>> owned;
  std::vector<Stream*> streams;
  for (size_t i = 0; i < speeches.size(); ++i) {
    streams.push_back(owned.emplace_back(std::make_unique<Stream>(decoder, nullptr, true)).get());
  }
  for (size_t frame = 0; frame < speeches[0].frames(); frame += 30) {
    std::vector<Emissions> chunks;
    for (const Speech& speech : speeches) chunks.push_back(speech.emissions(frame, 30));
    Stream::feed_batch(*decoder, streams, chunks);
  }
  for (size_t i = 0; i < speeches.size(); ++i) {
    EXPECT_EQ(summary(streams[i]->finish()), summary(best(*decoder, speeches[i])));
  }
}

TEST(Threads, OnOneStreamAreRefusedAndDoNoHarm) {
  Stream stream(make_decoder(nullptr), nullptr, true);
  const Speech speech("a");
  std::atomic<size_t> accepted{0};
  const auto feed = [&] {
    for (int i = 0; i < 200; ++i) {
      try {
        stream.feed(speech.emissions());
        ++accepted;
      } catch (const std::invalid_argument&) {
      }
    }
  };
  std::jthread other(feed);
  feed();
  other.join();
  EXPECT_EQ(stream.finish().text, std::string(accepted, 'a'));
}

}  // namespace
}  // namespace verbeam::testing

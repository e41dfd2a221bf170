#include "fuzz/exercise.h"

#include <algorithm>
#include <cmath>

#include "lm/arpa_writer.h"
#include "lm/checksum.h"
#include "lm/estimation/mixture.h"
#include "tests/native/toy_speech.h"
#include "text/format/formatter.h"

namespace verbeam::testing {
namespace {

std::string some_words(const LanguageModel& model, uint64_t variant) {
  std::string sentence = "the cat";
  for (const WordId id : model.commonest(2)) (sentence += ' ') += model.word(id).substr(0, 8);
  for (int i = 0; i < 3; ++i, variant >>= 8) {
    (sentence += ' ') += model.word(variant % model.view().word_count).substr(0, 8);
  }
  return sentence;
}

// Whatever loads can be compiled, and then opens and scores the same.
void exercise_compiling(const LanguageModel& model, std::string_view sentence) {
  std::string written;
  model.save([&](std::string_view bytes) { written += bytes; });
  const std::vector<char> exact(written.begin(), written.end());
  const auto reopened = LanguageModel::parse("compiled", {exact.data(), exact.size()});
  const double score = model.score(sentence, true, true);
  assert(std::isfinite(score) && score == reopened->score(sentence, true, true));
}

// Mixing reads the file a second time, for the words of its n-grams. Without it, it searches them.
void exercise_mixing(std::shared_ptr<const LanguageModel> model, std::string_view bytes,
                     std::string_view sentence, bool rereads) {
  static const auto other = LanguageModel::load(VERBEAM_ROOT "fuzz/inputs/arpa/small.arpa");
  std::string written;
  try {
    Corpus text;
    text.add(sentence);
    Mixture mixture({model, other});
    mixture.add_ngrams(0, rereads ? in_pieces(bytes) : nullptr, 1);
    mixture.add_ngrams(1, nullptr, 1);
    const std::vector<double> weights = mixture.fit(text);
    assert(weights[0] > 0 && weights[1] > 0 && std::abs(weights[0] + weights[1] - 1) < 1e-6);
    write_arpa(mixture.mix(weights), [&](std::string_view part) { written += part; });
  } catch (const std::invalid_argument&) {
    return;
  }
  const auto mixed = LanguageModel::read("mixed", in_pieces(written));
  assert(std::isfinite(mixed->score(sentence, true, true)));
}

void exercise_punctuation(std::shared_ptr<const LanguageModel> model, std::string_view sentence) {
  formatting::Formatter formatter;
  formatter.punctuation = formatter.casing = true;
  try {
    formatter.hyper_string.emplace(model, formatting::HyperStringSettings{{}, 4});
  } catch (const std::invalid_argument&) {
    return;
  }
  formatting::Text text;
  std::ranges::copy_if(sentence, std::back_inserter(text.text), isascii);
  formatter.format({&text, 1}, 1);
}

// `variant` picks the settings.
void exercise_search(LexiconSpec spec, std::string_view sentence, uint64_t variant) {
  Settings settings = usual_settings();
  settings.open_vocabulary = variant & 3;
  settings.log_add = (variant >> 2 & 3) == 0;
  settings.lm_weight = variant >> 4 & 3 ? 1 : 20;
  std::shared_ptr<const Decoder> decoder;
  try {
    decoder = std::make_shared<Decoder>(std::make_shared<Lexicon>(std::move(spec)), settings);
  } catch (const std::invalid_argument&) {
    return;
  }
  const PhraseSpec phrase{"The Cat", "the cat", 1};
  const auto boost = variant >> 6 & 3 ? nullptr : decoder->scorer().compile_boost({&phrase, 1});
  const Speech speech(sentence, 3.2f, variant >> 8 & 3);
  const Utterance utterance{speech.emissions(), boost.get()};
  if ((variant >> 10 & 3) == 0) {
    assert(!decoder->decode(utterance, 3).empty());
    return;
  }
  const Transcript whole = decoder->decode(utterance, 1).front();
  check_transcript(whole, speech.frames());
  assert(decode_in_chunks(decoder, speech, 16, boost).text == whole.text);
}

}  // namespace

ByteSource in_pieces(std::string_view bytes) {
  return [bytes](char* buffer, size_t room) mutable {
    const size_t count = bytes.copy(buffer, std::min<size_t>(room, 61));
    bytes.remove_prefix(count);
    return count;
  };
}

void check_transcript(const Transcript& found, size_t frames) {
  assert(std::isfinite(found.score));
  for (const Word& word : found.words) {
    assert(word.text_begin <= word.text_end && word.text_end <= found.text.size());
    assert(word.start_frame <= word.end_frame && word.end_frame <= frames);
  }
}

bool exercise_model_file(std::string_view bytes) {
  const std::vector<char> aligned(bytes.begin(), bytes.end());
  std::shared_ptr<const LanguageModel> model;
  try {
    model = LanguageModel::parse("input", {aligned.data(), aligned.size()});
  } catch (const std::invalid_argument&) {
    return false;
  }
  const uint64_t variant = checksum(bytes);
  const std::string sentence = some_words(*model, variant >> 32);
  exercise_compiling(*model, sentence);
  if ((variant >> 12 & 3) == 0) exercise_punctuation(model, sentence);
  if (variant >> 16 & 1) exercise_mixing(model, bytes, sentence, variant >> 17 & 3);
  LexiconSpec spec = letter_tokens(model);
  spec.lm_scores_tokens = (variant >> 14 & 3) == 0;
  exercise_search(std::move(spec), sentence, variant);
  return true;
}

}  // namespace verbeam::testing

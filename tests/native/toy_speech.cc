#include "tests/native/toy_speech.h"

#include <random>

namespace verbeam::testing {
namespace {

constexpr float kSaid = 8;

size_t token_of(char byte) {
  if (byte == ' ') return 1;
  const size_t index = kLetters.find(byte);
  return index == kLetters.npos ? 0 : 2 + index;
}

}  // namespace

TokenSet letter_set() {
  std::vector<std::string> names{"<blank>", "|"};
  for (const char letter : kLetters) names.push_back({letter});
  return {names, {}, {}};
}

LexiconSpec letter_tokens(std::shared_ptr<const LanguageModel> lm) {
  LexiconSpec spec;
  spec.tokens = {{}, {"", "", "", true, true}};
  for (const char letter : kLetters) spec.tokens.push_back({{letter}, {letter}, {letter}});
  spec.lm = std::move(lm);
  return spec;
}

Settings usual_settings() {
  return {.beam_size = 8,
          .beam_size_token = 8,
          .beam_threshold = 10,
          .token_threshold = 5,
          .lm_weight = 1,
          .word_score = 0,
          .unk_score = -2,
          .sil_score = 0,
          .log_add = false,
          .open_vocabulary = true,
          .default_thresholds = false,
          .threads = 1,
          .backend = Backend::kCpu};
}

Emissions emissions_of(std::span<const float> logits, size_t columns) {
  return {reinterpret_cast<const char*>(logits.data()), logits.size() / columns, columns,
          static_cast<ptrdiff_t>(columns * sizeof(float)), sizeof(float)};
}

Speech::Speech(std::string_view text, float noise, uint32_t seed)
    : logits(2 * text.size() * kTokenCount) {
  std::minstd_rand random(seed + 1);
  for (size_t i = 0; noise > 0 && i < logits.size(); ++i) {
    logits[i] = noise * static_cast<float>(random() % 1000) / 1000;
  }
  for (size_t i = 0; i < text.size(); ++i) {
    logits[2 * i * kTokenCount + token_of(text[i])] = kSaid;
    logits[(2 * i + 1) * kTokenCount] = kSaid;
  }
}

void Speech::mishear(size_t index, char heard) {
  logits.at(2 * index * kTokenCount + token_of(heard)) = kSaid + 0.5f;
}

Emissions Speech::emissions(size_t first_frame, size_t most_frames) const {
  const size_t count = std::min(most_frames, frames() - first_frame);
  return emissions_of({logits.data() + first_frame * kTokenCount, count * kTokenCount},
                      kTokenCount);
}

Transcript decode_in_chunks(std::shared_ptr<const Decoder> decoder, const Speech& speech,
                            size_t chunk_frames, std::shared_ptr<const Boost> boost) {
  Stream stream(std::move(decoder), std::move(boost), true);
  for (size_t frame = 0; frame < speech.frames(); frame += chunk_frames) {
    stream.feed(speech.emissions(frame, chunk_frames));
  }
  return stream.finish();
}

}  // namespace verbeam::testing

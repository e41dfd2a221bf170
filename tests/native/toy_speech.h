#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lexicon/token_set.h"
#include "search/ctc/stream.h"

namespace verbeam::testing {

// The blank, the separator, and then a token for each of these.
inline constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
inline constexpr size_t kTokenCount = 2 + kLetters.size();

TokenSet letter_set();
LexiconSpec letter_tokens(std::shared_ptr<const LanguageModel> lm = nullptr);
Settings usual_settings();

Emissions emissions_of(std::span<const float> logits, size_t columns);

// Logits that spell a text, with a frame for each letter and a blank after it. A byte with no token
// is left out.
class Speech {
 public:
  // Every other token gets up to `noise` nats, against 8 for the one that is said.
  explicit Speech(std::string_view text, float noise = 0, uint32_t seed = 0);

  // Makes the letter at `index` lose narrowly to `heard`.
  void mishear(size_t index, char heard);
  size_t frames() const { return logits.size() / kTokenCount; }
  Emissions emissions(size_t first_frame = 0, size_t most_frames = SIZE_MAX) const;

  std::vector<float> logits;
};

Transcript decode_in_chunks(std::shared_ptr<const Decoder> decoder, const Speech& speech,
                            size_t chunk_frames, std::shared_ptr<const Boost> boost = nullptr);

}  // namespace verbeam::testing

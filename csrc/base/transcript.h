#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/blank_check.h"

namespace verbeam {

struct Word {
  uint32_t text_begin, text_end;  // in the transcript's text
  uint32_t start_frame, end_frame;
  float log_odds;       // of being right
  bool boosted;         // part of a boosted phrase
  bool marked = false;  // a token shows that it starts

  bool operator==(const Word&) const = default;
};

inline float confidence_of(float log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// Rounded to a microsecond, so that 3 * 0.02 prints as 0.06.
inline double seconds_at(uint32_t frame, double frame_seconds) {
  return std::nearbyint(frame * frame_seconds * 1e6) / 1e6;
}

struct TimedToken {
  uint32_t token, frame;

  bool operator==(const TimedToken&) const = default;
};

// Owns all that it holds. The text may be invalid UTF-8 where byte pieces made it so.
struct Transcript {
  std::string text;
  std::vector<Word> words;
  std::vector<TimedToken> tokens;
  double score = 0;
  BlankCheck blank_check;  // empty unless the blank is a guess

  bool operator==(const Transcript&) const = default;

  std::string_view text_of(const Word& word) const {
    return std::string_view(text).substr(word.text_begin, word.text_end - word.text_begin);
  }
};

}  // namespace verbeam

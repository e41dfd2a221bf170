#pragma once

#include <algorithm>

namespace verbeam::formatting {

// Fluent words lie up to this many seconds apart.
inline constexpr float kFluentPause = 0.25f;
// The grammar has all that it can against a number with a pause of this many seconds in it.
inline constexpr float kLongestPauseInNumber = 6.5f;

// How much a silence after a word speaks for a mark there, in nats. A comma gains from a short
// pause, and a sentence's end from a long one.
inline float pause_bonus(float seconds, bool ends_sentence) {
  if (!(seconds > kFluentPause)) return 0;
  return ends_sentence ? std::min(5 * (seconds - kFluentPause), 12.f)
                       : std::min(4 * (seconds - kFluentPause), 3.f);
}

}  // namespace verbeam::formatting

#pragma once

#include <algorithm>

namespace verbeam::formatting {

// How much a silence after a word speaks for a mark there, in nats. Fluent words lie up to a
// quarter of a second apart; a comma gains from a short pause, and a sentence's end from a long
// one.
inline float pause_bonus(float seconds, bool ends_sentence) {
  if (!(seconds > 0.25f)) return 0;
  return ends_sentence ? std::min(5 * (seconds - 0.25f), 12.f)
                       : std::min(4 * (seconds - 0.25f), 3.f);
}

}  // namespace verbeam::formatting

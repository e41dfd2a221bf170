#include "search/align/words.h"

#include <algorithm>
#include <cmath>

#include "search/confidence.h"

namespace verbeam::align {
namespace {

// As a decoder without a language model would have it.
float log_odds_of(const Place& place) {
  static const Rules no_lm{};
  return log_odds(no_lm, place.guessed ? Evidence{-kClearMargin, 0, 0, false}
                                       : Evidence{place.weakest_margin, kClearMargin, 0, false});
}

}  // namespace

std::vector<Word> timed_words(const Manuscript& script, const Speech&,
                              std::span<const Place> places) {
  std::vector<Word> words;
  words.reserve(script.size());
  for (uint32_t at = 0; at < script.size(); ++at) {
    const Unit& unit = script.units[at];
    if (!unit.continues) {
      words.push_back({unit.text_begin, 0, kUntimed, kUntimed, -INFINITY, false, true});
    }
    Word& word = words.back();
    word.text_end = unit.text_end;
    if (!places[at].timed()) continue;
    const float odds = log_odds_of(places[at]);
    word.log_odds = word.start_frame == kUntimed ? odds : std::min(word.log_odds, odds);
    word.start_frame = std::min(word.start_frame, places[at].start_frame);
    word.end_frame = places[at].end_frame;
  }
  return words;
}

}  // namespace verbeam::align

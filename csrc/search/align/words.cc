#include "search/align/words.h"

#include <algorithm>
#include <cmath>

#include "search/confidence.h"

namespace verbeam::align {
namespace {

// In seconds. A shorter gap between two words is no pause.
constexpr double kShortestPause = 0.1;

// As a decoder without a language model would have it.
float log_odds_of(const Place& place) {
  static const Rules no_lm{};
  return log_odds(no_lm, place.guessed ? Evidence{-kClearMargin, 0, 0, false}
                                       : Evidence{place.weakest_margin, kClearMargin, 0, false});
}

// Moves words, in order, from their peaks out to their edges.
class EdgeFinder {
 public:
  EdgeFinder(const Speech& speech, const Reach& reach, double frame_seconds)
      : speech_(speech), reach_(reach), frame_seconds_(frame_seconds) {}

  void widen(Word& word, uint32_t last_letters) {
    const int64_t peaks_end = word.end_frame;
    int64_t start = std::max<int64_t>(word.start_frame - before_, 0);
    if (last_) {
      start = std::max(start, reach_.lags ? last_->start_frame + 1 : last_peaks_end_);
      start = std::min<int64_t>(start, word.start_frame);
      if (start - last_->end_frame < shortest_pause_ && start <= last_limit_) {
        last_->end_frame = std::max<int64_t>(start, last_->start_frame + 1);
      }
    }
    // It must not reach into other speech, whether the script has that or not.
    while (speech_.heard[next_].start_frame < peaks_end || !speech_.heard[next_].may_start) ++next_;
    last_limit_ = speech_.heard[next_].start_frame;
    const int64_t room = last_limit_ - (next_ < speech_.size() ? before_ : 0);
    const int64_t after =
        frames(reach_.after + reach_.per_letter * (std::max(last_letters, 1u) - 1));
    word.start_frame = start;
    word.end_frame = std::max(peaks_end, std::min(peaks_end + after, room));
    last_ = &word;
    last_peaks_end_ = peaks_end;
  }

 private:
  int64_t frames(double seconds) const {
    return static_cast<int64_t>(std::min(seconds / frame_seconds_, 1e9) + 0.5);
  }

  const Speech& speech_;
  const Reach reach_;
  const double frame_seconds_;
  const int64_t before_ = frames(reach_.before), shortest_pause_ = frames(kShortestPause);
  Word* last_ = nullptr;
  int64_t last_peaks_end_ = 0, last_limit_ = 0;
  uint32_t next_ = 0;  // the first word that is heard after the last
};

}  // namespace

std::vector<Word> words_of(const Manuscript& script, const Speech& speech,
                           std::span<const Place> places, const Reach& reach,
                           double frame_seconds) {
  std::vector<Word> words;
  words.reserve(script.size());  // so that none moves
  EdgeFinder edges(speech, reach, frame_seconds);
  for (uint32_t at = 0; at < script.size();) {
    Word& word = words.emplace_back(
        Word{script.units[at].text_begin, 0, kUntimed, kUntimed, -INFINITY, false, true});
    Place whole;
    do {
      word.text_end = script.units[at].text_end;
      if (places[at].timed()) whole.add(places[at]);
    } while (script.units[++at].continues);
    if (!whole.timed()) continue;
    word.start_frame = whole.start_frame;
    word.end_frame = whole.end_frame;
    word.log_odds = log_odds_of(whole);
    edges.widen(word, whole.last_letters);
  }
  return words;
}

}  // namespace verbeam::align

#include "text/format/live_text.h"

#include <algorithm>

namespace verbeam::formatting {
namespace {

// How many of the written words are final, of which the first `given` were already.
size_t final_count(std::span<const Origin> origins, size_t given, size_t spoken_count) {
  size_t ripe = given, whole = given;
  while (ripe < origins.size() && origins[ripe].last + LiveText::kLookahead <= spoken_count) {
    if (!origins[ripe++].unbroken) whole = ripe;
  }
  const size_t lag = spoken_count - (whole ? origins[whole - 1].last : 0);
  // A run this long is left in words, so it can be cut anywhere.
  return lag > LiveText::kMaxLag ? ripe : whole;
}

}  // namespace

std::vector<TimedWord> LiveText::advance(std::span<const TimedWord> added, bool open_ended) {
  std::vector<TimedWord> all = words_;
  all.insert(all.end(), added.begin(), added.end());
  TimedText spoken = TimedText::from_words(all);
  Text text = spoken.request();
  text.frozen = given_;
  text.open_ended = open_ended;
  size_t count = given_;
  if (spoken.words.size() - given_ > (open_ended ? kLookahead : 0)) {
    formatter_->format({&text, 1}, 1);
    count =
        open_ended ? final_count(text.origins, given_, spoken.words.size()) : text.origins.size();
  }
  if (count <= given_) {
    words_ = std::move(spoken.words);
    return {};
  }

  const std::vector<TimedWord> written = spoken.written_words(text);
  std::vector<TimedWord> settled(written.begin() + given_, written.begin() + count);
  std::vector<TimedWord> kept(words_.begin(), words_.begin() + given_);
  kept.insert(kept.end(), settled.begin(), settled.end());
  const size_t context = std::min(kept.size(), kContext);
  kept.erase(kept.begin(), kept.end() - context);
  kept.insert(kept.end(), spoken.words.begin() + text.origins[count - 1].last, spoken.words.end());
  words_ = std::move(kept);
  given_ = context;
  return settled;
}

}  // namespace verbeam::formatting

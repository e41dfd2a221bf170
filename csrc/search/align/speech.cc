#include "search/align/speech.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/unspaced.h"
#include "base/utf8.h"
#include "search/align/manuscript.h"

namespace verbeam::align {
namespace {

constexpr PruneRule kBestAndRival{Speech::kSureMargin, 2};

}  // namespace

Speech::Speech(const Emissions& matrix, const Speller& speller)
    : emissions(matrix), blank_(speller.blank()), pruned_(pruner_.prune(matrix, kBestAndRival)) {
  const auto frames = static_cast<uint32_t>(matrix.frames);
  heard.reserve(frames / 2 + 1);
  letters.reserve(frames / 2);
  bool parted = true, after_unspaced = false;
  for (uint32_t frame = 0, last = blank_; frame < frames; ++frame) {
    const uint32_t token = best_token(frame);
    const bool held = std::exchange(last, token) == token;
    if (token == blank_) continue;
    const Score lead = margin(frame, token, 0);
    if (held) {
      heard.back().end_frame = frame + 1;
      heard.back().margin = std::max(heard.back().margin, lead);
      continue;
    }
    const std::string_view spelling = speller.letters(token);
    HeardToken next{
        {token, frame, frame + 1, lead}, static_cast<uint32_t>(letters.size()), false, false};
    parted |= speller.starts_word(token);
    if (!spelling.empty()) {
      const bool unspaced = !is_ascii(spelling[0]) && first_script(spelling) != Script::kSpaced;
      next.starts_word = std::exchange(parted, false);
      next.may_start = next.starts_word || speller.words_run_on() || unspaced || after_unspaced ||
                       utf8::length_from_lead(spelling[0]) >= 3;
      after_unspaced = unspaced;
      append_letters(letters, spelling);
    }
    heard.push_back(next);
  }
  heard.push_back({{blank_, frames, frames, 0}, static_cast<uint32_t>(letters.size()), true, true});
}

uint32_t Speech::first_from(uint32_t frame) const {
  return std::ranges::lower_bound(heard, frame, {}, &Peak::start_frame) - heard.begin();
}

bool Speech::is_silent(uint32_t frame) const {
  return best_token(frame) == blank_ && !has_rival(frame);
}

Score Speech::margin(uint32_t frame, uint32_t token, Score score) const {
  if (token != best_token(frame)) return score;
  return has_rival(frame) ? -survivors(frame)[1].score : to_score(kBestAndRival.margin);
}

}  // namespace verbeam::align

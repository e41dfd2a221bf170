#include "search/ctc/outline.h"

#include "lexicon/lexicon_view.h"

namespace verbeam {
namespace {

// GCC makes a branch of `?:` here.
uint32_t choose(bool first, uint32_t a, uint32_t b) { return b ^ ((a ^ b) & -uint32_t{first}); }

}  // namespace

void Outline::draw(const PrunedView& pruned, size_t first, size_t count, uint32_t blank) {
  // Frame t is at t + 1, between two that are unknown. `other` is the best token if that is alone,
  // the second if there are just two, and otherwise kNoToken.
  uint32_t best[kFrames + 2], other[kFrames + 2];
  best[0] = best[count + 1] = blank;
  other[0] = other[count + 1] = kNoToken;
  const Survivor* begin = pruned.survivors + (first ? pruned.ends[first - 1] : 0);
  for (size_t t = 0; t < count; ++t) {
    const Survivor* end = pruned.survivors + pruned.ends[first + t];
    best[t + 1] = begin->token;
    // A tie counts as a third token.
    other[t + 1] = end[-1].token | -uint32_t{end - begin + (end[-1].score == 0) > 2};
    begin = end;
  }

  uint32_t sole[kFrames + 1], onset[kFrames];
  for (size_t t = 0; t < count; ++t) {
    const uint32_t held = best[t], one = best[t + 1], two = other[t + 1];
    const bool fades = (other[t] == held) & ((one == held) | (one == blank)) &
                       ((one ^ two) == (held ^ blank)) & (other[t + 2] != kNoToken) &
                       (other[t + 2] != held) & (best[t + 2] != held);
    sole[t] = choose(fades | (one == two), one, kNoToken);
    onset[t] = choose(best[t + 2] == one, blank, best[t + 2]);
  }
  sole[count] = kNoToken;

  Sequel next{0, 0, blank};
  for (auto t = static_cast<uint32_t>(count); t > 0; --t) {
    const bool repeats = sole[t] == sole[t - 1];
    sequels[t - 1] = next = {choose(repeats, next.held_until, t),
                             choose(repeats | (sole[t] == blank), next.resume, t),
                             choose(onset[t - 1] == blank, next.next_token, onset[t - 1])};
  }
}

}  // namespace verbeam

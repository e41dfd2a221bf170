#include "search/align/placement.h"

#include <algorithm>

#include "search/align/anchors.h"
#include "search/align/stretch.h"

namespace verbeam::align {
namespace {

using HeardTokens = std::span<const Speech::HeardToken>;

// A unit has the separators and marks before its letters.
uint32_t with_lead_in(const GraphSources& sources, const Speech& speech, Anchor anchor) {
  uint32_t at = anchor.heard;
  if (anchor.unit == sources.script.size()) return at;
  while (at > 0 && sources.speller.letters(speech.heard[at - 1].token).empty()) --at;
  return at;
}

// A model that is unsure of what it hears is a poor witness against the script.
Departures costs_in(HeardTokens heard, Departures costs) {
  constexpr double kUsualDoubt = 0.15, kLetterCost = 3;
  constexpr size_t kSureTokensAdded = 10;  // so that a few weak ones count for little
  double doubt = 0;
  for (const Peak& peak : heard) doubt += 1 - to_nats(peak.margin) / Speech::kSureMargin;
  doubt /= heard.size() + kSureTokensAdded;
  costs.skipped_letter += kLetterCost * std::max(doubt - kUsualDoubt, 0.0);
  return costs;
}

}  // namespace

Placement place_units(const GraphSources& sources, const Speech& speech, const Departures& costs) {
  const Manuscript& script = sources.script;
  const std::vector<Anchor> anchors = find_anchors(script, speech);
  Placement placement;
  placement.places.resize(script.size());
  placement.tokens.reserve(speech.size());
  StretchSearch search(sources, speech, placement);
  const auto frame_after = [&](uint32_t count) {
    return count ? speech.heard[count - 1].end_frame : 0;
  };
  for (uint32_t at = 1, first = 0, last; at < anchors.size(); ++at, first = last) {
    const Anchor begin = anchors[at - 1], end = anchors[at];
    last = with_lead_in(sources, speech, end);
    const HeardTokens heard = HeardTokens(speech.heard).first(last).subspan(first);
    if (end.unit == begin.unit + 1 &&
        speech.letters_of(first, last) == script.letters_of(begin.unit, end.unit) &&
        std::ranges::count(heard, true, &Speech::HeardToken::starts_word) <= 1) {
      for (const Peak& peak : heard) {
        placement.tokens.push_back({peak.token, peak.start_frame});
        const size_t letters = sources.speller.letters(peak.token).size();
        if (letters) placement.places[begin.unit].add(peak, letters);
      }
    } else if (end.unit > begin.unit) {
      const uint32_t end_frame =
          end.unit == script.size() ? speech.heard.back().end_frame : frame_after(last);
      search.run({begin.unit, end.unit}, {frame_after(first), end_frame}, costs_in(heard, costs));
    }
  }
  return placement;
}

}  // namespace verbeam::align

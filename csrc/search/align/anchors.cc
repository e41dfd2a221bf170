#include "search/align/anchors.h"

#include "search/align/chain.h"

namespace verbeam::align {
namespace {

// An anchor has this many matching letters on each side, since a match may begin or end by chance.
constexpr uint32_t kMargin = 5;
// Where more letters than this are both heard and written between two anchors, weaker ones are
// sought. A smaller stretch has shorter seeds and fewer repeats, and so yields more.
constexpr size_t kWideGap = 160;
constexpr int kMostRounds = 4;

class AnchorFinder {
 public:
  AnchorFinder(const Manuscript& script, const Speech& speech) : script_(script), speech_(speech) {}

  // Adds those after the last one, and then `end`.
  void advance_to(Anchor end, int round, std::vector<Anchor>& anchors) const {
    const Anchor begin = anchors.back();
    const std::string_view heard = speech_.letters_of(begin.heard, end.heard);
    const std::string_view written = script_.letters_of(begin.unit, end.unit);
    if (round == 0 || (round < kMostRounds && std::min(heard.size(), written.size()) > kWideGap)) {
      std::vector<uint32_t> heard_starts, written_starts;
      for (uint32_t at = begin.heard; at < end.heard; ++at) {
        if (speech_.heard[at].may_start)
          heard_starts.push_back(heard_at(at) - heard_at(begin.heard));
      }
      for (uint32_t at = begin.unit; at < end.unit; ++at) {
        if (script_.units[at].kind == Unit::kMute) continue;
        written_starts.push_back(written_at(at) - written_at(begin.unit));
      }
      Anchor next = begin;
      for (Match match :
           chain_of_matches({heard, heard_starts}, {written, written_starts}, round > 0)) {
        match.heard += heard_at(begin.heard);
        match.written += written_at(begin.unit);
        add_those_in(match, round, next, end, anchors);
      }
      if (anchors.back().unit > begin.unit || round == 0)
        return advance_to(end, round + 1, anchors);
    }
    anchors.push_back(end);
  }

 private:
  uint32_t heard_at(uint32_t token) const { return speech_.heard[token].letters_begin; }
  uint32_t written_at(uint32_t unit) const { return script_.units[unit].letters_begin; }

  void add_those_in(const Match& match, int round, Anchor& next, Anchor end,
                    std::vector<Anchor>& anchors) const {
    // Noisy speech has few matches that are long enough for a margin.
    const uint32_t margin = round == 0 ? kMargin : 0;
    const uint32_t first = match.heard + match.written == 0 ? 0 : match.written + margin;
    const bool ends_both = match.heard_end() == speech_.letters.size() &&
                           match.written_end() == script_.letters.size();
    for (; next.unit < end.unit; ++next.unit) {
      const uint32_t letter = written_at(next.unit);
      if (letter >= match.written_end() || (!ends_both && letter + margin > match.written_end()))
        break;
      if (letter < first || next.unit == anchors.back().unit) continue;
      const uint32_t wanted = letter - match.written + match.heard;
      while (next.heard < end.heard && heard_at(next.heard) < wanted) ++next.heard;
      while (next.heard < end.heard && heard_at(next.heard) == wanted &&
             !speech_.heard[next.heard].may_start) {
        ++next.heard;
      }
      if (next.heard == end.heard || heard_at(next.heard) != wanted) continue;
      if (!speech_.heard[next.heard].starts_word && !script_.units[next.unit].runs_on) continue;
      advance_to(next, round + 1, anchors);
    }
  }

  const Manuscript& script_;
  const Speech& speech_;
};

}  // namespace

std::vector<Anchor> find_anchors(const Manuscript& script, const Speech& speech) {
  std::vector<Anchor> anchors{{0, 0}};
  anchors.reserve(script.size() + 2);
  AnchorFinder(script, speech).advance_to({script.size(), speech.size()}, 0, anchors);
  return anchors;
}

}  // namespace verbeam::align

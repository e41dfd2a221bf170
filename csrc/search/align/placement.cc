#include "search/align/placement.h"

#include <algorithm>
#include <numeric>

#include "search/align/anchors.h"
#include "search/align/sharing.h"
#include "search/align/viterbi.h"

namespace verbeam::align {
namespace {

// A stretch with more frames times states than this has no anchor in a long way, so its middle is
// other speech or unsaid text, and only its two ends are searched.
constexpr size_t kMostCells = size_t{1} << 23;
// Those ends have at least this many letters together, and at most that many.
constexpr size_t kFewestLetters = 600, kMostLetters = 20'000;
constexpr size_t kStatesPerLetter = 4;
// Of a longer silence, so many frames at each end are searched.
constexpr uint32_t kSilenceKept = 20;

class Placer {
 public:
  Placer(const GraphSources& sources, const Speech& speech)
      : sources_(sources),
        script_(sources.script),
        speech_(speech),
        viterbi_(speech, sources.speller, sources.departures) {
    placement_.places.resize(script_.size());
    placement_.tokens.reserve(speech.size());
  }

  void place(Anchor begin, Anchor end) {
    const uint32_t first = with_lead_in(begin), last = with_lead_in(end);
    if (!is_heard_as_written(begin, end)) return search(begin, end, first, last);
    for (uint32_t at = first; at < last; ++at) {
      const Peak& peak = speech_.heard[at];
      placement_.tokens.push_back({peak.token, peak.start_frame});
      const size_t letters = speech_.letters_of(at, at + 1).size();
      if (!sources_.speller.letters(peak.token).empty()) {
        placement_.places[begin.unit].add(peak, letters);
      }
    }
  }

  Placement finish() { return std::move(placement_); }

 private:
  // A unit has the separators and marks before its letters.
  uint32_t with_lead_in(Anchor anchor) const {
    uint32_t at = anchor.heard;
    if (anchor.unit == script_.size()) return at;
    while (at > 0 && sources_.speller.letters(speech_.heard[at - 1].token).empty()) --at;
    return at;
  }

  bool is_heard_as_written(Anchor begin, Anchor end) const {
    if (end.unit != begin.unit + 1 ||
        speech_.letters_of(begin.heard, end.heard) != script_.letters_of(begin.unit, end.unit)) {
      return false;
    }
    const auto heard = std::span(speech_.heard).first(end.heard).subspan(begin.heard);
    return std::ranges::count(heard, true, &Speech::Heard::starts_word) <= 1;
  }

  void list_frames(uint32_t first, uint32_t last, bool ends_speech) {
    const uint32_t begin = first ? speech_.heard[first - 1].end_frame : 0;
    const uint32_t end = ends_speech ? speech_.emissions.frames
                         : last      ? speech_.heard[last - 1].end_frame
                                     : 0;
    frames_.assign(begin == 0, Viterbi::kOpening);
    for (uint32_t frame = begin; frame < end;) {
      uint32_t sound = frame;
      while (sound < end && speech_.is_silent(sound)) ++sound;
      for (uint32_t at = frame; at < std::min(sound + 1, end); ++at) {
        if (at == frame + kSilenceKept) at += std::max(sound - at, kSilenceKept) - kSilenceKept;
        frames_.push_back(at);
      }
      frame = sound + 1;
    }
  }

  void list_units(uint32_t begin, uint32_t end, size_t most_letters) {
    const auto size_of = [&](uint32_t unit) {
      return 1 + script_.letters_of(unit, unit + 1).size();
    };
    uint32_t head = begin, tail = end;
    for (size_t front = 0, back = 0; head < tail && front + back < most_letters;) {
      front <= back ? front += size_of(head++) : back += size_of(--tail);
    }
    units_.resize(head - begin + end - tail);
    std::iota(units_.begin(), units_.end(), begin);
    std::iota(units_.end() - (end - tail), units_.end(), tail);
  }

  void search(Anchor begin, Anchor end, uint32_t first, uint32_t last) {
    list_frames(first, last, end.unit == script_.size());
    const size_t letters = std::clamp(kMostCells / kStatesPerLetter / (frames_.size() + 1),
                                      kFewestLetters, kMostLetters);
    list_units(begin.unit, end.unit, letters);
    build_graph(sources_, units_, 4 * kStatesPerLetter * letters, graph_);
    if (graph_.states() > Viterbi::kMostStates) return;
    const size_t most_frames =
        std::min(4 * kMostCells / std::max(graph_.states(), kFewestLetters), Viterbi::kMostFrames);
    if (frames_.size() > most_frames) {
      frames_.erase(frames_.begin() + most_frames / 2 + 1, frames_.end() - (most_frames / 2 - 1));
      frames_[most_frames / 2] = Viterbi::kOmitted;
    }
    placement_.score += viterbi_.run(graph_, frames_, steps_);
    for (const Peak& step : steps_) placement_.tokens.push_back({step.token, step.start_frame});
    for (auto from = steps_.begin(), to = from; from != steps_.end(); from = to) {
      to = std::find_if(from, steps_.end(), [&](auto& step) { return step.span != from->span; });
      peaks_.assign(from, to);
      share_reading(sources_, graph_.spans[from->span], peaks_, placement_.places);
    }
  }

  const GraphSources& sources_;
  const Manuscript& script_;
  const Speech& speech_;
  Viterbi viterbi_;
  Graph graph_;
  std::vector<uint32_t> frames_, units_;
  std::vector<Viterbi::Step> steps_;
  std::vector<Peak> peaks_;
  Placement placement_;
};

}  // namespace

Placement place_units(const GraphSources& sources, const Speech& speech) {
  const std::vector<Anchor> anchors = find_anchors(sources.script, speech);
  Placer placer(sources, speech);
  for (size_t at = 1; at < anchors.size(); ++at) placer.place(anchors[at - 1], anchors[at]);
  return placer.finish();
}

}  // namespace verbeam::align

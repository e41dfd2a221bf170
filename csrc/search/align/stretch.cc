#include "search/align/stretch.h"

#include <algorithm>
#include <numeric>

#include "search/align/chain.h"
#include "search/align/sharing.h"

namespace verbeam::align {
namespace {

// Frames times states, in one search. Numbers, with their many readings, may take four times this.
constexpr size_t kMostCells = size_t{1} << 22;
constexpr size_t kStatesPerLetter = 4;
// The two ends together have no fewer letters than the first, and no more than the second.
constexpr size_t kFewestLetters = 500, kMostLetters = 20'000;
// Of a longer silence, so many frames at each end are searched.
constexpr uint32_t kSilenceKept = 20;

}  // namespace

void StretchSearch::run(Range units, Range frame_range, const Departures& costs) {
  list_frames(frame_range);
  std::span<const uint32_t> frames = all_frames_;
  const size_t tokens_before = placement_.tokens.size();
  for (;;) {
    const size_t letters = std::clamp(kMostCells / kStatesPerLetter / (frames.size() + 1),
                                      kFewestLetters, kMostLetters);
    const size_t front_units = choose_units(units, letters);
    build_graph(sources_, costs, units_, 4 * kStatesPerLetter * letters, graph_);
    if (graph_.states() > Viterbi::kMostStates) break;
    const size_t most_frames = kMostCells / std::min(graph_.states(), kStatesPerLetter * letters);
    const size_t front_frames = choose_frames(frames, std::min(most_frames, Viterbi::kMostFrames));
    if (frames.empty() || frames.front() == 0) frames_.insert(frames_.begin(), Viterbi::kOpening);
    viterbi_.run(graph_, costs.aside_letter, frames_, steps_);
    drop_strays(units, frames);
    if (move_ends(front_units, front_frames, units, frames)) continue;
    keep(steps_);
    break;
  }
  const auto added = std::span(placement_.tokens).subspan(tokens_before);
  if (frames.size() < all_frames_.size()) std::ranges::sort(added, {}, &TimedToken::frame);
}

void StretchSearch::list_frames(Range frames) {
  all_frames_.clear();
  for (uint32_t frame = frames.begin; frame < frames.end;) {
    uint32_t sound = frame;
    while (sound < frames.end && speech_.is_silent(sound)) ++sound;
    for (uint32_t at = frame; at < std::min(sound + 1, frames.end); ++at) {
      if (at == frame + kSilenceKept) at += std::max(sound - at, kSilenceKept) - kSilenceKept;
      all_frames_.push_back(at);
    }
    frame = sound + 1;
  }
}

size_t StretchSearch::choose_units(Range units, size_t most_letters) {
  const auto size_of = [&](uint32_t unit) {
    return 1 + sources_.script.letters_of(unit, unit + 1).size();
  };
  uint32_t head = units.begin, tail = units.end;
  for (size_t front = 0, back = 0; head < tail && front + back < most_letters;) {
    front <= back ? front += size_of(head++) : back += size_of(--tail);
  }
  units_.resize(head - units.begin + units.end - tail);
  std::iota(units_.begin(), units_.end(), units.begin);
  std::iota(units_.end() - (units.end - tail), units_.end(), tail);
  return head < tail ? head - units.begin : 0;
}

size_t StretchSearch::choose_frames(std::span<const uint32_t> frames, size_t most) {
  if (frames.size() <= most) {
    frames_.assign(frames.begin(), frames.end());
    return 0;
  }
  frames_.assign(frames.begin(), frames.begin() + most / 2);
  frames_.push_back(Viterbi::kOmitted);
  frames_.insert(frames_.end(), frames.end() - most / 2, frames.end());
  return most / 2;
}

void StretchSearch::drop_strays(Range units, std::span<const uint32_t> frames) {
  // Fewer letters than this between two words, heard or written, do not part an island.
  constexpr size_t kNarrowestChannel = 8;
  const Manuscript& script = sources_.script;
  if (steps_.empty() || script.letters_of(units.begin, units.end).size() < kFewestAlone) return;
  // Since the last island that is large enough to trust, or that touches an end.
  size_t unsaid = 0, unwritten = 0, placed = 0, trusted = 0, kept = 0;
  size_t island = 0, island_letters = kFewestAlone;
  uint32_t unit = units.begin, frame = frames.front();
  const auto end_island = [&] {
    if (island_letters < kFewestAlone) {
      placed += island_letters;
    } else {
      if (std::min(unsaid, unwritten) > placed + kFewestAlone) {
        const auto strays = std::span(steps_).first(kept).subspan(trusted);
        std::shift_left(strays.begin(), strays.end(), island - trusted);
        kept -= island - trusted;
      }
      unsaid = unwritten = placed = 0;
      trusted = kept;
    }
    island = kept;
    island_letters = 0;
  };
  const auto cross_to = [&](uint32_t next_unit, uint32_t next_frame) {
    const size_t written = script.letters_of(unit, std::max(unit, next_unit)).size();
    const size_t heard =
        speech_.letters_of(speech_.first_from(frame), speech_.first_from(next_frame)).size();
    if (written + heard < kNarrowestChannel) return;
    end_island();
    unsaid += written;
    unwritten += heard;
  };
  for (const Viterbi::Step step : steps_) {
    const Graph::Span span = graph_.spans[step.span];
    if (span.end != unit) cross_to(span.begin, step.start_frame);
    steps_[kept++] = step;
    island_letters += sources_.speller.letters(step.token).size();
    unit = span.end;
    frame = step.end_frame;
  }
  cross_to(units.end, frames.back() + 1);
  island_letters = kFewestAlone;
  end_island();
  steps_.resize(kept);
}

bool StretchSearch::move_ends(size_t front_units, size_t front_frames, Range& units,
                              std::span<const uint32_t>& frames) {
  if (!front_units && !front_frames) return false;
  const size_t back_units = front_units ? units_.size() - front_units : 0;
  const auto index_of = [&](uint32_t frame) -> size_t {
    return std::ranges::lower_bound(frames, frame) - frames.begin();
  };
  // How much of its end lies outside a step, in whichever of units and frames that is more.
  const auto depth = [&](size_t unit_count, size_t kept_units, size_t frame_count) {
    return std::max(kept_units ? 1.0 * unit_count / kept_units : 0,
                    front_frames ? 1.0 * frame_count / front_frames : 0);
  };
  const auto front_depth = [&](const Viterbi::Step& step) {
    return depth(graph_.spans[step.span].end - units.begin, front_units, index_of(step.end_frame));
  };
  const auto back_depth = [&](const Viterbi::Step& step) {
    return depth(units.end - graph_.spans[step.span].begin, back_units,
                 frames.size() - index_of(step.start_frame));
  };
  constexpr double kTrusted = 0.75, kWorthwhile = 0.25;
  const auto parts_units = [&](size_t at) {
    return at == 0 || at == steps_.size() ||
           graph_.spans[steps_[at - 1].span].end <= graph_.spans[steps_[at].span].begin;
  };
  size_t front = 0, back = steps_.size();
  while (front < back && front_depth(steps_[front]) <= kTrusted) ++front;
  while (!parts_units(front)) --front;
  while (back > front && back_depth(steps_[back - 1]) <= kTrusted) --back;
  while (!parts_units(back)) ++back;
  const bool moves_front = front > 0 && front_depth(steps_[front - 1]) >= kWorthwhile;
  const bool moves_back = back < steps_.size() && back_depth(steps_[back]) >= kWorthwhile;
  if (moves_back) {
    keep(Steps(steps_).subspan(back));
    units.end = graph_.spans[steps_[back].span].begin;
    frames = frames.first(index_of(steps_[back].start_frame));
  }
  if (moves_front) {
    keep(Steps(steps_).first(front));
    units.begin = graph_.spans[steps_[front - 1].span].end;
    frames = frames.subspan(index_of(steps_[front - 1].end_frame));
  }
  return moves_front || moves_back;
}

void StretchSearch::keep(Steps steps) {
  for (const Viterbi::Step& step : steps) {
    placement_.tokens.push_back({step.token, step.start_frame});
    placement_.score += step.score;
  }
  for (auto from = steps.begin(), to = from; from != steps.end(); from = to) {
    to = std::find_if(from, steps.end(), [&](auto& step) { return step.span != from->span; });
    peaks_.assign(from, to);
    share_reading(sources_, graph_.spans[from->span], peaks_, placement_.places);
  }
}

}  // namespace verbeam::align

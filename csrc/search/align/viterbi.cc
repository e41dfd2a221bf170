// The states are a rest at each node, and then the token of each arc.

#include "search/align/viterbi.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/interrupt.h"

namespace verbeam::align {
namespace {

constexpr int64_t kStateMask = Viterbi::kMostStates - 1;
// No frame scores lower, so that the most frames cannot bring a path down to kUnreached.
constexpr Score kLowest = -200 * kNat;
constexpr int64_t kUnreached = -(int64_t{1} << 62);
enum Column : uint32_t { kRestBetweenWords, kRestInWord, kAside, kFirstToken };

constexpr int64_t entry_of(int64_t score) { return score * int64_t{Viterbi::kMostStates}; }

}  // namespace

void Viterbi::Arrival::offer(Entry entry, uint32_t entry_column) {
  const Entry loser = entry_column == column ? kUnreached : std::min(entry, best);
  other = std::max(other, loser);
  column = entry > best ? entry_column : column;
  best = std::max(entry, best);
}

Viterbi::Viterbi(const Speech& speech, const Speller& speller)
    : speech_(speech), speller_(speller) {}

void Viterbi::list_moves(const Graph& graph) {
  tokens_.assign(kFirstToken, Graph::kAside);
  moves_.clear();
  const size_t slots = std::bit_ceil(2 * std::min(graph.arcs.size(), speech_.emissions.tokens));
  std::vector<uint32_t> columns(slots, kAside);
  for (const Graph::Arc& arc : graph.arcs) {
    uint32_t column = kAside;
    if (arc.token != Graph::kAside) {
      size_t slot = arc.token & (slots - 1);
      while (columns[slot] != kAside && tokens_[columns[slot]] != arc.token) {
        slot = (slot + 1) & (slots - 1);
      }
      if (columns[slot] == kAside) {
        columns[slot] = tokens_.size();
        tokens_.push_back(arc.token);
      }
      column = columns[slot];
    }
    moves_.push_back({arc.from, arc.to, column, entry_of(arc.cost), kUnreached});
  }
  scores_.resize(tokens_.size());
}

Score Viterbi::score_of(uint32_t frame, uint32_t token) const {
  const float best = value_at(speech_.emissions, frame, speech_.best_token(frame));
  return std::max(kLowest, to_score(value_at(speech_.emissions, frame, token) - best));
}

// A mark that the model writes is as good as a blank, and so is a separator between words.
Score Viterbi::rest_score(uint32_t frame, bool inside_word) const {
  const uint32_t best = speech_.best_token(frame);
  const bool silent = speller_.letters(best).empty() && !(inside_word && speller_.separates(best));
  return silent ? 0 : score_of(frame, speller_.blank());
}

void Viterbi::score_frame(uint32_t frame, uint32_t& next_heard) {
  if (frame >= kOmitted) {
    std::ranges::fill(scores_, entry_of(kLowest));
    scores_[kAside] = 0;
    if (frame == kOmitted) return;
    scores_[kRestBetweenWords] = 0;
    for (size_t column = kFirstToken; column < tokens_.size(); ++column) {
      if (speller_.separates(tokens_[column])) scores_[column] = 0;
    }
    return;
  }
  const Emissions emissions = speech_.emissions;
  const float best = value_at(emissions, frame, speech_.best_token(frame));
  const auto score_tokens = [&]<class Bits>(Bits bits) {
    const char* const row = emissions.row(frame);
    for (size_t column = kFirstToken; column < tokens_.size(); ++column) {
      const char* const value = row + tokens_[column] * emissions.token_stride;
      std::memcpy(&bits, value, sizeof bits);
      // The next frame is most often searched next, and a large vocabulary leaves it in no cache.
      __builtin_prefetch(value + emissions.frame_stride);
      const float nats = decode_value(bits, emissions.dtype) - best;
      scores_[column] = entry_of(round_to_score(std::max<float>(nats, kLowest / kNat)));
    }
  };
  size_of(emissions.dtype) == 4 ? score_tokens(uint32_t{}) : score_tokens(uint16_t{});
  scores_[kRestBetweenWords] = entry_of(rest_score(frame, false));
  scores_[kRestInWord] = entry_of(rest_score(frame, true));
  while (speech_.heard[next_heard].start_frame < frame) ++next_heard;
  const bool starts = speech_.heard[next_heard].start_frame == frame;
  const int64_t letters = starts ? speech_.letters_of(next_heard, next_heard + 1).size() : 0;
  scores_[kAside] = entry_of(std::max<int64_t>(kLowest, -aside_letter_ * letters));
}

void Viterbi::run(const Graph& graph, float aside_letter, std::span<const uint32_t> frames,
                  std::vector<Step>& steps) {
  const auto nodes = static_cast<uint32_t>(graph.inside_word.size());
  if (room_ < frames.size() * graph.states()) {
    sources_.reset();
    room_ = std::bit_ceil(frames.size() * graph.states());
    sources_.reset(new uint32_t[room_]);
  }
  aside_letter_ = to_score(aside_letter);
  list_moves(graph);
  const auto take_shortcuts = [&](Arrival* arrivals) {
    for (const Graph::Shortcut& shortcut : graph.shortcuts) {
      const Arrival from = arrivals[shortcut.from];
      Arrival& to = arrivals[shortcut.to];
      to.offer(from.best - entry_of(shortcut.cost), from.column);
      to.other = std::max(to.other, from.other - entry_of(shortcut.cost));
    }
  };
  before_.assign(nodes, {kUnreached, kUnreached, kRestBetweenWords});
  after_.resize(nodes);
  Arrival *before = before_.data(), *after = after_.data();
  before[0].best = 0;
  take_shortcuts(before);

  const auto real = std::ranges::find_if(frames, [](uint32_t frame) { return frame < kOmitted; });
  uint32_t next_heard = real == frames.end() ? 0 : speech_.first_from(*real);
  uint32_t* source = sources_.get();
  const Entry* const scores = scores_.data();
  const uint8_t* const inside_word = graph.inside_word.data();
  InterruptPacer pacer;
  for (const uint32_t frame : frames) {
    pacer.count(graph.states());
    score_frame(frame, next_heard);
    Entry state = 0;
    for (; state < nodes; ++state) {
      const Entry from = before[state].best;
      *source++ = from & kStateMask;
      after[state] = {(from & ~kStateMask) + scores[inside_word[state]] + state, kUnreached,
                      kRestBetweenWords};
    }
    for (Move& move : moves_) {
      const Arrival& arrival = before[move.from];
      const Entry entering = arrival.column == move.column ? arrival.other : arrival.best;
      const Entry from = std::max(move.entry, entering - move.cost);
      *source++ = from & kStateMask;
      move.entry = (from & ~kStateMask) + scores[move.column] + state++;
      after[move.to].offer(move.entry, move.column);
    }
    take_shortcuts(after);
    std::swap(before, after);
  }
  trace(graph, frames, before[graph.last_node].best & kStateMask, steps);
}

void Viterbi::trace(const Graph& graph, std::span<const uint32_t> frames, uint32_t state,
                    std::vector<Step>& steps) const {
  const size_t nodes = graph.inside_word.size();
  int64_t rests = 0;
  steps.clear();
  for (size_t at = frames.size(), later = SIZE_MAX; at-- > 0;) {
    const uint32_t frame = frames[at];
    if (frame >= kOmitted) {
    } else if (state < nodes) {
      rests += rest_score(frame, graph.inside_word[state]);
    } else if (const Graph::Arc& arc = graph.arcs[state - nodes]; arc.token != Graph::kAside) {
      const Score score = score_of(frame, arc.token);
      if (state != later) steps.push_back({{arc.token, frame, frame + 1, kLowest}, arc.span, 0});
      steps.back().score += score + std::exchange(rests, 0);
      steps.back().start_frame = frame;
      steps.back().margin = std::max(steps.back().margin, speech_.margin(frame, arc.token, score));
    }
    later = frame < kOmitted ? state : SIZE_MAX;
    state = sources_[at * graph.states() + state];
  }
  if (!steps.empty()) steps.back().score += rests;
  std::ranges::reverse(steps);
}

}  // namespace verbeam::align

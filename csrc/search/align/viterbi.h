#pragma once

#include <memory>
#include <span>
#include <vector>

#include "search/align/graph.h"
#include "search/align/speech.h"

namespace verbeam::align {

// Finds the best path through a graph, exactly. It keeps its room from one graph to the next.
class Viterbi {
 public:
  static constexpr size_t kMostStates = 1 << 20, kMostFrames = 1 << 17;
  // In place of a frame: before the first, where a word needs no token to start it.
  static constexpr uint32_t kOpening = UINT32_MAX;
  // In place of a frame: speech that is left out, and can only be an aside.
  static constexpr uint32_t kOmitted = UINT32_MAX - 1;

  struct Step : Peak {
    uint32_t span;
    // Of its frames and the rests around them, against each frame's best token.
    int64_t score;
  };

  Viterbi(const Speech& speech, const Speller& speller);

  // Fills `steps` with the path's tokens.
  void run(const Graph& graph, float aside_letter, std::span<const uint32_t> frames,
           std::vector<Step>& steps);

 private:
  // A score in the high bits and a state in the low, so that a maximum tells where it came from.
  using Entry = int64_t;

  // The best way to a node, and the best that ends in another token than that does.
  struct Arrival {
    Entry best, other;
    uint32_t column;

    void offer(Entry entry, uint32_t entry_column);
  };
  struct Move {
    uint32_t from, to, column;
    Entry cost, entry;
  };

  void list_moves(const Graph& graph);
  void score_frame(uint32_t frame, uint32_t& next_heard);
  Score score_of(uint32_t frame, uint32_t token) const;
  Score rest_score(uint32_t frame, bool inside_word) const;
  void trace(const Graph& graph, std::span<const uint32_t> frames, uint32_t state,
             std::vector<Step>& steps) const;

  const Speech& speech_;
  const Speller& speller_;
  Score aside_letter_ = 0;
  std::vector<uint32_t> tokens_;  // of the columns of scores_
  std::vector<Entry> scores_;     // in the frame at hand
  std::vector<Move> moves_;
  std::vector<Arrival> before_, after_;
  std::unique_ptr<uint32_t[]> sources_;  // for each frame and state, the state before
  size_t room_ = 0;
};

}  // namespace verbeam::align

#pragma once

#include <cstddef>

#include "scorer/advance.h"

namespace verbeam {

// Neighbouring steps of a search, and the pieces that start words, ask the LM the same questions.
// One thread keeps it from call to call.
class CachedLm {
 public:
  // The view must outlast the look-ups, and `identity` is its Scorer's.
  void use(const ScorerView& scorer, uint64_t identity) {
    scorer_ = &scorer;
    salt_ = scramble(identity);
  }

  template <class History>
  WordScore operator()(const ScorerView&, const State& state, History history, WordId word) {
    const uint64_t key = scramble(scramble(state.context_key ^ salt_) ^ word);
    Line& line = lines_[key % kLines];
    if (line.key != key) line = {key, look_up(state.context_length, history, word)};
    return line.score;
  }

 private:
  static constexpr size_t kLines = 2048;
  struct Line {
    uint64_t key;
    WordScore score;
  };

  template <class History>
  __attribute__((noinline)) WordScore look_up(uint32_t context_length, History history,
                                              WordId word) const {
    State state{};
    state.context_length = context_length;
    return DirectLm{}(*scorer_, state, history, word);
  }

  const ScorerView* scorer_ = nullptr;
  uint64_t salt_ = 0;
  Line lines_[kLines] = {};
};

}  // namespace verbeam

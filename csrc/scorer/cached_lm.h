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
    const uint64_t key = key_of(state, word);
    Line& line = lines_[key % kLines];
    if (line.key != key) line = {key, look_up(state.context_length, history, word)};
    return line.score;
  }

  // Starts to fetch what the same look-up will read.
  template <class History>
  VERBEAM_HD void prepare(const State& state, History history, WordId word) const {
    const uint64_t key = key_of(state, word);
    if (lines_[key % kLines].key == key) return;
    const LmView& lm = scorer_->lm;
    prefetch(&lm.unigrams[word]);
    uint64_t ngram = word;
    for (uint32_t n = 2; n <= state.context_length + 1; ++n) {
      ngram = extend_key(ngram, history.pop());
      lm.fetch(n, ngram);
    }
  }

 private:
  static constexpr size_t kLines = 2048;
  struct Line {
    uint64_t key;
    WordScore score;
  };

  uint64_t key_of(const State& state, WordId word) const {
    return scramble(scramble(state.context_key ^ salt_) ^ word);
  }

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

// The CPU search's containers.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/interrupt.h"
#include "scorer/cached_lm.h"
#include "search/ctc/key_places.h"
#include "search/ctc/outline.h"
#include "search/rules.h"

namespace verbeam {

// What a hypothesis's moves can score at most, before the token's own score and without boosting.
struct Ceiling {
  Score within_word, ending_word;
};

// LM scores are never positive, and estimates only fall along the trie; leaving it may raise one.
inline Ceiling ceiling_of(const Rules& rules, const State& state) {
  const Score base =
      state.score + std::max(0, rules.token_score) + std::max(0, rules.separator_score);
  const Score paid = rules.estimate(state.node);
  const Score within = std::max(0, rules.unknown_estimate - paid);
  const Score ending = std::max({0, rules.word_score, rules.unknown_score}) - paid +
                       std::max(0, rules.unknown_estimate);
  return {base + within, base + std::max(within, ending)};
}

// What a thread keeps from call to call. The first few have `room` items each.
struct WorkSpace {
  void make_room(size_t count) {
    for_each_list([&](auto& list) { list.resize(count); });
    room = count;
  }

  // After a search with a huge beam.
  void shrink() {
    constexpr size_t kKeptRoom = 1 << 14;
    keys.shrink();
    if (room <= kKeptRoom) return;
    room = 0;
    for_each_list([](auto& list) { list = std::decay_t<decltype(list)>(); });
  }

  template <class Visit>
  void for_each_list(Visit visit) {
    std::apply([&](auto&... lists) { (visit(lists), ...); },
               std::tie(hypotheses, parents, ceilings, tried, able, deferred, from_keys, ranks));
  }

  size_t room = 0;
  std::vector<Hypothesis> hypotheses;
  std::vector<Hypothesis> parents;  // as they were before the frame, for its lesser tokens
  std::vector<Ceiling> ceilings;    // of the parents
  std::vector<uint32_t> tried;      // the parents that may still take one
  std::vector<uint32_t> able;       // those that may reach the floor with this one
  std::vector<uint32_t> deferred;   // those for which the shortcut does not serve
  std::vector<uint64_t> from_keys;  // that the merged hypotheses had before
  std::vector<Score> ranks;
  std::vector<Move> moves;
  struct Loser {
    size_t place;
    Score score;
    uint64_t text;
  };
  std::vector<Loser> losers;  // for log_add
  std::vector<Mass> masses;
  KeyPlaces keys;
  InterruptPacer pacer;
  Outline outline;
  CachedLm lm;
};

}  // namespace verbeam

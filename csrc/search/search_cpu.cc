#include "search/search_cpu.h"

#include <algorithm>
#include <bit>
#include <memory>

#include "search/expand.h"

namespace verbeam {
namespace {

constexpr size_t kStepSlack = 1 << 14;

// Neighbouring frames, and a frame's word-starting pieces, ask the LM the same questions.
class CachedLm {
 public:
  void use(uint64_t lm_identity) { salt_ = scramble(lm_identity); }

  WordScore operator()(const Rules& rules, const State& state, History history, WordId word) {
    const uint64_t key = scramble(scramble(state.context_key ^ salt_) ^ word);
    Line& line = lines_[key % kLines];
    if (line.key != key) line = {key, look_up(rules, state, history, word)};
    return line.score;
  }

 private:
  static constexpr size_t kLines = 512;
  struct Line {
    uint64_t key;
    WordScore score;
  };

  __attribute__((noinline)) static WordScore look_up(const Rules& rules, State state,
                                                     History history, WordId word) {
    return DirectLm{}(rules, state, history, word);
  }

  uint64_t salt_ = 0;
  Line lines_[kLines] = {};
};

struct Candidate {
  Move move;
  uint64_t key;
  const Hypothesis* from;
  uint32_t survivor;  // its rank in the frame
  Score gain;         // from log_add
};

// The candidates of one frame, by key.
class CandidateSet {
 public:
  CandidateSet() { grow(); }

  void clear() {
    size = 0;
    ++generation_;
  }

  // The candidate with this key; `added` tells whether it is new, with nothing else set.
  Candidate& find(uint64_t key, bool& added) {
    if (size == capacity_) [[unlikely]] {
      grow();
    }
    Slot& slot = slot_for(key);
    added = slot.generation != generation_;
    if (added) {
      slot = {generation_, size++};
      items[slot.index].key = key;
    }
    return items[slot.index];
  }

  // A search with a huge beam must not leave the next one a table that misses the cache.
  void shrink() {
    if (capacity_ > 4 * kFirstCapacity) *this = CandidateSet();
  }

  std::vector<Candidate> items;
  uint32_t size = 0;

 private:
  static constexpr uint32_t kFirstCapacity = 128;
  struct Slot {
    uint64_t generation;
    uint32_t index;
  };

  Slot& slot_for(uint64_t key) {
    for (size_t at = key;; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.generation != generation_ || items[slot.index].key == key) return slot;
    }
  }

  __attribute__((noinline)) void grow() {
    capacity_ = std::max(2 * capacity_, kFirstCapacity);
    items.resize(capacity_);
    slots_.assign(size_t{4} * capacity_, {});
    mask_ = slots_.size() - 1;
    for (uint32_t index = 0; index < size; ++index) {
      slot_for(items[index].key) = {generation_, index};
    }
  }

  std::vector<Slot> slots_;
  size_t mask_ = 0;
  uint32_t capacity_ = 0;
  uint64_t generation_ = 1;
};

// One thread's work space. The numbered steps are those of expand.h.
class Search {
 public:
  template <bool kBoost>
  void run(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam) {
    lm_.use(lm_identity);
    uint32_t begin = 0;
    for (size_t t = 0; t < pruned.frames; begin = pruned.ends[t++]) {
      const Frame frame{pruned.survivors + begin, pruned.ends[t] - begin, beam.frames++};
      if (!repeats_settled_token(rules, frame, beam.settled_token)) {
        beam.settled_token = frame.sole_token();
        const Score top = gather<kBoost>(rules, frame, beam);
        if (rules.log_add) add_paths<kBoost>(rules, top);
        advance(rules, frame, select<kBoost>(rules, top), top, beam);
        beam.collect(rules, kStepSlack);
      } else if (beam.settled_token != rules.lexicon.blank) {
        for (Hypothesis& hypothesis : beam.hypotheses) hold_token(rules, frame, 0, hypothesis);
      }
    }
    beam.offset += pruned.best_total;
    candidates_.shrink();
  }

 private:
  struct Path {
    uint32_t candidate;
    Score score;
    uint64_t text;
  };
  struct Ranked {
    Score rank;
    uint32_t candidate;
  };

  // Steps 2 to 4. The top only rises, so a move that it rules out now stays out.
  template <bool kBoost>
  Score gather(const Rules& rules, const Frame& frame, const Beam& beam) {
    candidates_.clear();
    Score top = INT32_MIN;
    for (const Hypothesis& from : beam.hypotheses) {
      for (uint32_t rank = 0; rank < frame.count; ++rank) {
        const Survivor survivor = frame.survivors[rank];
        if (!worth_trying<kBoost>(rules, from.state, survivor)) break;
        const auto offer = [&](const Move& move) __attribute__((always_inline)) {
          if (!within_beam<kBoost>(rules, move.state, top)) return;
          top = std::max(top, standing<kBoost>(rules, move.state));
          bool added;
          Candidate& held = candidates_.find(key_of<kBoost>(rules, from, move), added);
          if (added || wins_merge(move, from, held.move, *held.from)) {
            held = {move, held.key, &from, rank, 0};
          }
          if (rules.log_add) {
            const auto index = static_cast<uint32_t>(&held - candidates_.items.data());
            paths_.push_back({index, move.state.score, text_after(rules, from, move).whole});
          }
        };
        expand<kBoost>(rules, lm_, beam.steps.data(), from, survivor, offer);
      }
    }
    return top;
  }

  // The rest of step 4.
  template <bool kBoost>
  __attribute__((noinline)) void add_paths(const Rules& rules, Score top) {
    masses_.assign(candidates_.size, 0);
    for (const Path& path : paths_) {
      const Candidate& winner = candidates_.items[path.candidate];
      State state = winner.move.state;
      state.score = path.score;
      if (within_beam<kBoost>(rules, state, top) &&
          path.text == text_after(rules, *winner.from, winner.move).whole) {
        const Score gap = winner.move.state.score - path.score;
        masses_[path.candidate] += gap ? mass_below(gap) : kUnitMass;
      }
    }
    paths_.clear();
    for (uint32_t index = 0; index < candidates_.size; ++index) {
      if (masses_[index] > kUnitMass) candidates_.items[index].gain = log_of_mass(masses_[index]);
    }
  }

  // Steps 3 and 5: puts the kept candidates first in `ranked_`, and counts them.
  template <bool kBoost>
  uint32_t select(const Rules& rules, Score top) {
    if (ranked_.size() < candidates_.size) ranked_.resize(candidates_.items.size());
    uint32_t count = 0;
    for (uint32_t index = 0; index < candidates_.size; ++index) {
      const Candidate& candidate = candidates_.items[index];
      ranked_[count] = {rank_of<kBoost>(rules, candidate.move.state, top, candidate.gain), index};
      count += within_beam<kBoost>(rules, candidate.move.state, top);
    }
    if (count <= rules.beam_size) return count;
    const auto before = [this](Ranked a, Ranked b) {
      if (a.rank != b.rank) return a.rank > b.rank;
      return candidates_.items[a.candidate].key < candidates_.items[b.candidate].key;
    };
    std::nth_element(&ranked_[0], &ranked_[rules.beam_size], ranked_.data() + count, before);
    return rules.beam_size;
  }

  // Step 6.
  void advance(const Rules& rules, const Frame& frame, uint32_t count, Score top, Beam& beam) {
    WordRivals rivals;
    for (uint32_t i = 0; i < count; ++i) {
      Candidate& kept = candidates_.items[ranked_[i].candidate];
      kept.move.state.score += kept.gain - top;
      if (kept.move.ends_word()) rivals.add(kept.move.entry, kept.move.state.score);
    }
    next_.clear();
    for (uint32_t i = 0; i < count; ++i) {
      const Candidate& kept = candidates_.items[ranked_[i].candidate];
      const auto step = static_cast<uint32_t>(beam.steps.size());
      next_.push_back(take(rules, frame, kept.survivor, *kept.from, kept.move, kept.key, step));
      if (kept.move.emits)
        beam.steps.push_back(step_of(*kept.from, kept.move, frame.index, rivals));
    }
    beam.hypotheses.swap(next_);
    beam.offset += top;
  }

  CachedLm lm_;
  CandidateSet candidates_;
  std::vector<Path> paths_;
  std::vector<Mass> masses_;
  std::vector<Ranked> ranked_;
  std::vector<Hypothesis> next_;
};

}  // namespace

void search_cpu(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam) {
  thread_local const auto search = std::make_unique<Search>();
  if (rules.boost.active()) {
    search->run<true>(rules, lm_identity, pruned, beam);
  } else {
    search->run<false>(rules, lm_identity, pruned, beam);
  }
}

}  // namespace verbeam

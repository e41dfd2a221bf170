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
  void use(const Rules& rules, uint64_t lm_identity) {
    rules_ = &rules;
    salt_ = scramble(lm_identity);
  }

  WordScore operator()(const Rules&, const State& state, History history, WordId word) {
    const uint64_t key = scramble(scramble(state.context_key ^ salt_) ^ word);
    Line& line = lines_[key % kLines];
    if (line.key != key) line = {key, look_up(state.context_length, history, word)};
    return line.score;
  }

 private:
  static constexpr size_t kLines = 512;
  struct Line {
    uint64_t key;
    WordScore score;
  };

  __attribute__((noinline)) WordScore look_up(uint32_t context_length, History history,
                                              WordId word) const {
    State state{};
    state.context_length = context_length;
    return DirectLm{}(*rules_, state, history, word);
  }

  const Rules* rules_ = nullptr;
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
  __attribute__((noinline)) void shrink() {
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

// Whether the rules use none of the rarer features, which a leaner loop then leaves out.
bool is_usual(const Rules& rules) {
  return rules.merging == Merging::kFuture && !rules.lm_scores_tokens &&
         !rules.lexicon.spans_separators && !rules.lexicon.words_end_anywhere &&
         rules.separator_score == 0;
}

// One thread's work space. The numbered steps are those of expand.h.
class Search {
 public:
  // kUsual must imply is_usual(given).
  template <bool kBoost, bool kUsual>
  __attribute__((flatten, noinline)) void run(const Rules& given, uint64_t lm_identity,
                                              const PrunedView& pruned, Beam& beam) {
    // A copy whose address stays here: stores cannot alias it, and constants fold through it.
    Rules rules = given;
    if (kUsual) {
      rules.merging = Merging::kFuture;
      rules.log_add = rules.lm_scores_tokens = false;
      rules.lexicon.spans_separators = rules.lexicon.words_end_anywhere = false;
      rules.separator_score = 0;
    }
    lm_.use(given, lm_identity);
    uint32_t begin = 0;
    for (size_t t = 0; t < pruned.frames; begin = pruned.ends[t++]) {
      const Frame frame{pruned.survivors + begin, pruned.ends[t] - begin, beam.frames++};
      if (!repeats_settled_token(rules, frame, beam.settled_token)) {
        beam.settled_token = frame.sole_token();
        if (kUsual && beam.settled_token == rules.lexicon.blank && take_blank<kBoost>(rules, beam))
          continue;
        const Score top = gather<kBoost>(rules, frame, beam);
        if (rules.log_add) add_paths<kBoost>(given, top);
        advance(rules, frame, select<kBoost>(rules, top), top, beam);
        beam.collect(given, kStepSlack);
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

  // All the steps for a lone blank, in place. No score changes, so hypotheses only merge: the top
  // is still 0, and all are still within the beam. Returns false if there are too many to compare.
  template <bool kBoost>
  static bool take_blank(const Rules& rules, Beam& beam) {
    constexpr size_t kFew = 16;
    std::vector<Hypothesis>& hypotheses = beam.hypotheses;
    if (hypotheses.size() > kFew) return false;
    uint64_t keys[kFew];
    size_t count = 0;
    for (Hypothesis& from : hypotheses) {
      from.state.token = rules.lexicon.blank;
      const Move move{from.state, kNoEntry, kNoWord, 0, false};
      keys[count] = key_of<kBoost>(rules, from, move);
      size_t at = 0;
      while (keys[at] != keys[count]) ++at;
      Hypothesis& held = hypotheses[at];
      if (at == count) {
        if (&held != &from) held = from;
        ++count;
      } else if (wins_merge(move, from, {held.state, kNoEntry, kNoWord, 0, false}, held)) {
        held = from;
      }
    }
    hypotheses.erase(hypotheses.begin() + count, hypotheses.end());
    for (size_t at = 0; at < count; ++at) hypotheses[at].key = keys[at];
    return true;
  }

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
    keep_first(count, rules.beam_size);
    return rules.beam_size;
  }

  __attribute__((noinline)) void keep_first(uint32_t count, uint32_t keep) {
    const auto before = [this](Ranked a, Ranked b) {
      if (a.rank != b.rank) return a.rank > b.rank;
      return candidates_.items[a.candidate].key < candidates_.items[b.candidate].key;
    };
    std::nth_element(&ranked_[0], &ranked_[keep], ranked_.data() + count, before);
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
    auto step = static_cast<uint32_t>(beam.steps.size());
    for (uint32_t i = 0; i < count; ++i) {
      const Candidate& kept = candidates_.items[ranked_[i].candidate];
      next_.push_back(take(rules, frame, kept.survivor, *kept.from, kept.move, kept.key, step));
      if (kept.move.emits)
        beam.steps.push_back(step_of(*kept.from, kept.move, frame.index, rivals));
      step += kept.move.emits;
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
  const bool usual = is_usual(rules);
  const auto run = rules.boost.active()
                       ? (usual ? &Search::run<true, true> : &Search::run<true, false>)
                       : (usual ? &Search::run<false, true> : &Search::run<false, false>);
  (*search.*run)(rules, lm_identity, pruned, beam);
}

}  // namespace verbeam

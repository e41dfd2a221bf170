#include "search/ctc/search_cpu.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "base/interrupt.h"
#include "scorer/cached_lm.h"
#include "search/ctc/candidates.h"
#include "search/ctc/expand.h"
#include "search/ctc/lookahead.h"

namespace verbeam {
namespace {

constexpr size_t kStepSlack = 1 << 14;

// Whether the rules use none of the rarer features, which a leaner loop then leaves out.
bool is_usual(const Rules& rules) {
  return rules.merging == Merging::kFuture && !rules.lm_scores_tokens &&
         !rules.lexicon.spans_separators && !rules.lexicon.words_end_anywhere &&
         !rules.lexicon.has_unspaced && rules.separator_score == 0;
}

// What a hypothesis's moves can score at most, before the token's own score and without boosting.
struct Ceiling {
  Score within_word, ending_word;
};

// LM scores are never positive, and estimates only fall along the trie; leaving it may raise one.
Ceiling ceiling_of(const Rules& rules, const State& state) {
  const Score base =
      state.score + std::max(0, rules.token_score) + std::max(0, rules.separator_score);
  const Score paid = rules.estimate(state.node);
  const Score within = std::max(0, rules.unknown_estimate - paid);
  const Score ending = std::max({0, rules.word_score, rules.unknown_score}) - paid +
                       std::max(0, rules.unknown_estimate);
  return {base + within, base + std::max(within, ending)};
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
      rules.lexicon.has_unspaced = false;
      rules.separator_score = 0;
    }
    lm_.use(given, lm_identity);
    lookahead_.start(rules, pruned);
    uint32_t begin = 0;
    for (size_t t = 0; t < pruned.frames; begin = pruned.ends[t++]) {
      const Frame frame{pruned.survivors + begin, pruned.ends[t] - begin, beam.frames++};
      if (!repeats_settled_token(rules, frame, beam.settled_token)) {
        beam.settled_token = frame.sole_token();
        if (kUsual && beam.settled_token == rules.lexicon.blank && take_blank<kBoost>(rules, beam))
          continue;
        pacer_.count(beam.hypotheses.size() * frame.count);
        const Score top = gather<kBoost>(rules, frame, beam);
        if (rules.log_add) add_paths<kBoost>(given, top);
        renew_beam(rules, frame, select<kBoost>(rules, top), top, beam);
        beam.collect(given, kStepSlack);
        lookahead_.after_frame(rules, t, beam, lm_);
      } else if (beam.settled_token != rules.lexicon.blank) {
        for (Hypothesis& hypothesis : beam.hypotheses) hold_token(rules, frame, 0, hypothesis);
      }
    }
    beam.offset += pruned.best_total;
    candidates_.shrink();
    lookahead_.shrink();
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
  struct Kin {
    uint64_t future, key;
    Score score;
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

  // Step 4 for one move. Returns whether its key is new.
  template <bool kBoost>
  bool merge(const Rules& rules, const Hypothesis& from, uint32_t rank, const Move& move) {
    bool added;
    Candidate& held = candidates_.find(key_of<kBoost>(rules, from, move), added);
    if (added || wins_merge(move, from, held.move, *held.from)) {
      held = {move, held.key, &from, rank, 0};
    }
    if (rules.log_add) {
      const auto index = static_cast<uint32_t>(&held - candidates_.items.data());
      paths_.push_back({index, move.state.score, text_after(rules, from, move).whole});
    }
    return added;
  }

  // Steps 2 to 4. The top only rises, so a move that it rules out now stays out.
  template <bool kBoost>
  Score gather(const Rules& rules, const Frame& frame, const Beam& beam) {
    candidates_.clear();
    floor_ = INT32_MIN;
    if (!kBoost && !rules.log_add && beam.hypotheses.size() * frame.count > rules.beam_size) {
      return gather_crowded(rules, frame, beam);
    }
    Score top = INT32_MIN;
    for (const Hypothesis& from : beam.hypotheses) {
      for (uint32_t rank = 0; rank < frame.count; ++rank) {
        const Survivor survivor = frame.survivors[rank];
        if (!worth_trying<kBoost>(rules, from.state, survivor)) break;
        expand<kBoost>(rules, lm_, beam.steps.data(), from, survivor, [&](const Move& move) {
          if (!within_beam<kBoost>(rules, move.state, top)) return;
          top = std::max(top, standing<kBoost>(rules, move.state));
          merge<kBoost>(rules, from, rank, move);
        });
      }
    }
    return top;
  }

  // The same where the beam will overflow. The best tokens go first and fill it, after which most
  // pairs can be seen to fall short without a look at the trie or the LM.
  Score gather_crowded(const Rules& rules, const Frame& frame, const Beam& beam) {
    const size_t count = beam.hypotheses.size();
    ceilings_.resize(count);
    tried_.resize(count);
    Score highest = INT32_MIN;
    for (size_t at = 0; at < count; ++at) {
      ceilings_[at] = ceiling_of(rules, beam.hypotheses[at].state);
      highest = std::max(highest, ceilings_[at].ending_word);
    }
    CrowdFloor crowd(rules.beam_margin, rules.beam_size);
    Score top = INT32_MIN, floor = INT32_MIN;
    for (uint32_t rank = 0; rank < frame.count; ++rank) {
      const Survivor survivor = frame.survivors[rank];
      if (highest + survivor.score < floor) break;
      const bool ends = rules.lexicon.tokens[survivor.token].starts_word ||
                        rules.lexicon.words_end_anywhere || rules.lexicon.has_unspaced;
      size_t hopeful = 0;
      for (uint32_t at = 0; at < count; ++at) {
        tried_[hopeful] = at;
        const Score ceiling = ends ? ceilings_[at].ending_word : ceilings_[at].within_word;
        hopeful += (ceiling + survivor.score >= floor) &
                   worth_trying<false>(rules, beam.hypotheses[at].state, survivor);
      }
      for (const uint32_t at : std::span(tried_).first(hopeful)) {
        const Hypothesis& from = beam.hypotheses[at];
        expand<false>(rules, lm_, beam.steps.data(), from, survivor, [&](const Move& move) {
          if (move.state.score < floor) return;
          top = std::max(top, move.state.score);
          if (merge<false>(rules, from, rank, move)) crowd.add(move.state.score);
          floor = std::max(top - rules.beam_margin, crowd.value());
        });
      }
    }
    floor_ = floor;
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
      count += within_beam<kBoost>(rules, candidate.move.state, top) &
               (candidate.move.state.score >= floor_);
    }
    if (count > rules.beam_size) keep_first(std::exchange(count, rules.beam_size), rules.beam_size);
    const uint32_t most = most_per_future(rules);
    return count > most ? limit_futures<kBoost>(count, most) : count;
  }

  // The rest of step 5. A rough count leaves few futures that need a closer look.
  template <bool kBoost>
  __attribute__((noinline)) uint32_t limit_futures(uint32_t count, uint32_t most) {
    constexpr size_t kBins = 128;
    uint32_t bins[kBins] = {};
    kin_.resize(count);
    bool crowded = false;
    for (uint32_t i = 0; i < count; ++i) {
      const Candidate& kept = candidates_.items[ranked_[i].candidate];
      const uint64_t future = future_of<kBoost>(kept.move.state);
      kin_[i] = {future, kept.key, kept.move.state.score + kept.gain, ranked_[i].candidate};
      crowded |= ++bins[future % kBins] > most;
    }
    if (!crowded) return count;
    count = 0;
    for (auto first = kin_.begin(); first != kin_.end();) {
      auto last = first + 1, kept_end = last;
      if (bins[first->future % kBins] > most) {
        last = kept_end = std::partition(
            last, kin_.end(),
            [future = first->future](const Kin& other) { return other.future == future; });
      }
      if (last - first > most) {
        kept_end = first + most;
        std::nth_element(first, kept_end, last, [](const Kin& a, const Kin& b) {
          return a.score != b.score ? a.score > b.score : a.key < b.key;
        });
      }
      for (; first != kept_end; ++first) ranked_[count++].candidate = first->candidate;
      first = last;
    }
    return count;
  }

  __attribute__((noinline)) void keep_first(uint32_t count, uint32_t keep) {
    const auto before = [this](Ranked a, Ranked b) {
      if (a.rank != b.rank) return a.rank > b.rank;
      return candidates_.items[a.candidate].key < candidates_.items[b.candidate].key;
    };
    std::nth_element(&ranked_[0], &ranked_[keep], ranked_.data() + count, before);
  }

  // Step 6.
  void renew_beam(const Rules& rules, const Frame& frame, uint32_t count, Score top, Beam& beam) {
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

  InterruptPacer pacer_;
  CachedLm lm_;
  Lookahead lookahead_;
  CandidateSet candidates_;
  Score floor_ = INT32_MIN;  // candidates under it cannot be among the first
  std::vector<Ceiling> ceilings_;
  std::vector<uint32_t> tried_;
  std::vector<Path> paths_;
  std::vector<Mass> masses_;
  std::vector<Ranked> ranked_;
  std::vector<Kin> kin_;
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

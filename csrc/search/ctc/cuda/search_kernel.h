// The CUDA search kernel: a warp takes one item through all of its frames. The numbered steps are
// those of expand.h, and as none depends on any order, the lanes may store things in any order.
#pragma once

#include "search/ctc/cuda/prune_kernels.h"
#include "search/ctc/expand.h"

namespace verbeam::cuda {

// A warp's shared memory. It holds what nearly every frame of real speech needs, and larger
// frames go on into the item's buffers. At this size 16 warps leave an H100 half of its L1 cache.
struct SearchMemory {
  static constexpr uint32_t kHypotheses = 16, kCandidates = 48, kSlots = 128;

  PrunedFrame tile[kTileFrames];
  Rules rules;
  Item item;
  Hypothesis hypotheses[2][kHypotheses];
  Candidate candidates[kCandidates];
  uint32_t table[kSlots];
  uint32_t offered;  // candidates
};

typedef uint32_t __attribute__((may_alias)) Cell;

// Neighbouring lanes copy neighbouring words. A barrier must come before and after.
template <class Warp, class T>
VERBEAM_KERNEL void copy_words(Warp& warp, T* to, const T* from, size_t count) {
  static_assert(alignof(T) % sizeof(Cell) == 0);
  for (size_t word = warp.lane; word < count * (sizeof(T) / sizeof(Cell)); word += kLanes) {
    reinterpret_cast<Cell*>(to)[word] = reinterpret_cast<const Cell*>(from)[word];
  }
}

// Every lane has its own copy of this object, and the copies always agree.
template <bool kBoost, class Warp>
class WarpSearch {
 public:
  VERBEAM_KERNEL WarpSearch(Warp& warp, SearchMemory& memory)
      : warp_(warp), memory_(memory), rules_(memory.rules), item_(memory.item) {}

  // Completes the survey's report. Returns false if a buffer fills.
  VERBEAM_KERNEL bool run(Goal goal, Report& report) {
    start();
    const auto frames = static_cast<uint32_t>(item_.emissions.frames);
    for (uint32_t first = 0; first < frames; first += kTileFrames) {
      for (uint32_t busy = load_tile(first, frames); busy; busy &= busy - 1) {
        const uint32_t at = Warp::lowest_bit(busy);
        const Frame frame = frame_in_tile(first, at);
        if (repeats_settled_token(rules_, frame, settled_before(at))) {
          for (uint32_t i = warp_.lane; i < size_; i += kLanes) {
            visit(side_, i, [&](Hypothesis& held) { hold_token(rules_, frame, 0, held); });
          }
          warp_.sync();
        } else if (frame.sole_token() == rules_.lexicon.blank && size_ <= kLanes &&
                   !rules_.log_add && size_ <= most_per_future(rules_)) {
          take_blank();
        } else if (!take_frame(frame, report.score)) {
          return false;
        }
      }
      settled_ = settled_before(smaller(frames - first, +kTileFrames));
    }
    if (goal == Goal::kBestPath) return send_best_path(item_.resume.frames + frames, report);
    send_beam(report);
    return true;
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;
  static constexpr Score kOut = INT32_MIN;  // the rank of a candidate that is not kept

  VERBEAM_KERNEL uint32_t lanes_before() const { return (1u << warp_.lane) - 1; }

  // A reference that may point to either memory would be read by slower, generic loads.
  template <class Use>
  VERBEAM_KERNEL void visit(uint32_t side, uint32_t index, Use use) {
    if (index < SearchMemory::kHypotheses) {
      use(memory_.hypotheses[side][index]);
    } else {
      use(Warp::in_global(item_.hypotheses)[side * rules_.beam_size + index]);
    }
  }

  VERBEAM_KERNEL Hypothesis hypothesis(uint32_t index) {
    Hypothesis copy;
    visit(side_, index, [&](const Hypothesis& held) { copy = held; });
    return copy;
  }

  VERBEAM_KERNEL void store(uint32_t side, uint32_t index, const Hypothesis& value) {
    visit(side, index, [&](Hypothesis& held) { held = value; });
  }

  VERBEAM_KERNEL Candidate& candidate(uint32_t index) {
    return index < SearchMemory::kCandidates ? memory_.candidates[index] : item_.candidates[index];
  }

  VERBEAM_KERNEL void start() {
    const Resume& resume = item_.resume;
    size_ = larger(resume.hypothesis_count, 1u);
    steps_ = larger(resume.step_count, 1u);
    settled_ = resume.step_count ? resume.settled_token : kNoToken;
    for (uint32_t i = warp_.lane; i < resume.hypothesis_count; i += kLanes) {
      store(side_, i, resume.hypotheses[i]);
    }
    copy_words(warp_, item_.steps, resume.steps, resume.step_count);
    if (warp_.lane != 0) return;
    memory_.offered = 0;
    if (resume.step_count) return;
    store(side_, 0, first_hypothesis(rules_));
    item_.steps[0] = first_step(rules_);
  }

  // Returns a bit for each frame that does more than repeat a settled blank.
  VERBEAM_KERNEL uint32_t load_tile(uint32_t first, uint32_t frames) {
    const uint32_t at = warp_.lane;
    const bool present = first + at < frames;
    warp_.sync();
    if (present) memory_.tile[at] = item_.frames[first + at];
    if (first + at + kTileFrames < frames) prefetch(&item_.frames[first + at + kTileFrames]);
    warp_.sync();
    bool busy = false;
    if (present) {
      const Frame frame = frame_in_tile(first, at);
      const uint32_t settled = settled_before(at);
      busy = settled != rules_.lexicon.blank || !repeats_settled_token(rules_, frame, settled);
      if (frame.count > 1) prefetch(frame.survivors);
    }
    return warp_.ballot(busy);
  }

  VERBEAM_KERNEL Frame frame_in_tile(uint32_t first, uint32_t at) const {
    const PrunedFrame& pruned = memory_.tile[at];
    return {survivors_of(pruned, item_.survivors), count_of(pruned),
            item_.resume.frames + first + at};
  }

  VERBEAM_KERNEL uint32_t settled_before(uint32_t at) const {
    return at ? frame_in_tile(0, at - 1).sole_token() : settled_;
  }

  // All the steps for a lone blank. No score changes, so the top stays 0 and hypotheses only merge.
  VERBEAM_KERNEL void take_blank() {
    const auto blank_after = [&](const Hypothesis& from) {
      Move move{from.state, kNoEntry, kNoWord, 0, false};
      move.state.token = rules_.lexicon.blank;
      return move;
    };
    const Hypothesis from = hypothesis(smaller(warp_.lane, size_ - 1));
    const Move move = blank_after(from);
    const uint64_t key = key_of<kBoost>(rules_, from, move);
    const uint32_t others = UINT32_MAX >> (kLanes - size_) & ~(1u << warp_.lane);
    bool kept = warp_.lane < size_;
    for (uint32_t same = warp_.match(key) & others; kept && same; same &= same - 1) {
      const Hypothesis other = hypothesis(Warp::lowest_bit(same));
      kept = wins_merge(move, from, blank_after(other), other);
    }
    const uint32_t keeping = warp_.ballot(kept);
    if (kept) {
      Hypothesis next = from;
      next.state = move.state;
      next.key = key;
      store(side_, Warp::count_bits(keeping & lanes_before()), next);
    }
    size_ = Warp::count_bits(keeping);
    warp_.sync();
  }

  VERBEAM_KERNEL bool take_frame(const Frame& frame, int64_t& offset) {
    Score top = INT32_MIN;
    if (!gather(frame, top)) return false;
    merge(top);
    uint32_t kept = 0;
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      Candidate& one = candidate(i);
      if (one.rank == kOut) continue;
      const Score gain = gain_of(one);
      one.rank = rank_of<kBoost>(rules_, one.move.state, top, gain);
      one.move.state.score += gain - top;
      ++kept;
    }
    if (count_ > rules_.beam_size && warp_.sum(kept) > rules_.beam_size) select();
    if (count_ > most_per_future(rules_)) limit_futures();
    offset += top;
    return renew_beam(frame);
  }

  // Returns false if there is no room.
  VERBEAM_KERNEL bool offer(const Move& move, uint64_t key, uint32_t from, uint32_t survivor) {
    const uint32_t index = warp_.add(memory_.offered, 1u);
    if (index >= item_.room.candidates) return false;
    candidate(index) = {move, key, 0, from, survivor, 0, 0};
    return true;
  }

  // Step 2, a pair for each lane. The best survivors go first, so that the top rises early.
  VERBEAM_KERNEL bool gather(const Frame& frame, Score& top) {
    DirectLm lm;
    uint32_t from = warp_.lane, rank = 0;
    for (uint64_t done = 0; done < uint64_t{size_} * frame.count; done += kLanes, from += kLanes) {
      rank += from / size_;
      from %= size_;
      const Hypothesis source = hypothesis(from);
      bool full = false;
      if (rank < frame.count && worth_trying<kBoost>(rules_, source.state, frame.survivors[rank])) {
        expand<kBoost>(rules_, lm, item_.steps, source, frame.survivors[rank],
                       [&](const Move& move) {
                         if (!within_beam<kBoost>(rules_, move.state, top)) return;
                         top = larger(top, standing<kBoost>(rules_, move.state));
                         full |= !offer(move, key_of<kBoost>(rules_, source, move), from, rank);
                       });
      }
      if (warp_.ballot(full)) return false;
      top = warp_.max(top);
    }
    return true;
  }

  VERBEAM_KERNEL bool beats(const Candidate& one, const Candidate& other) {
    return wins_merge(one.move, hypothesis(one.from), other.move, hypothesis(other.from));
  }

  // Steps 3 and 4: leaves the losers kOut and, with log_add, the winners their mass. From here
  // on, a lane touches only the candidates whose number it has modulo kLanes.
  VERBEAM_KERNEL void merge(Score top) {
    count_ = memory_.offered;
    const uint32_t slots = table_size(count_);
    uint32_t* table = slots <= SearchMemory::kSlots ? memory_.table : item_.table;
    for (uint32_t slot = warp_.lane; slot < slots; slot += kLanes) table[slot] = kFree;
    warp_.sync();
    if (warp_.lane == 0) memory_.offered = 0;
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      Candidate& one = candidate(i);
      const bool within = within_beam<kBoost>(rules_, one.move.state, top);
      one.slot = within ? claim(table, slots - 1, i) : kFree;
    }
    warp_.sync();
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      Candidate& one = candidate(i);
      const uint32_t winner = one.slot == kFree ? kFree : table[one.slot];
      if (winner != i) one.rank = kOut;
      if (rules_.log_add && winner != kFree) add_path(one, candidate(winner));
    }
    warp_.sync();
  }

  // Finds the slot of a candidate's key, and takes it unless a better one has.
  VERBEAM_KERNEL uint32_t claim(uint32_t* table, uint32_t mask, uint32_t index) {
    const Candidate& one = candidate(index);
    uint32_t slot = static_cast<uint32_t>(one.key) & mask, expected = kFree;
    for (;;) {
      const uint32_t held = warp_.compare_and_swap(table[slot], expected, index);
      if (held == expected) return slot;
      if (candidate(held).key != one.key) {
        slot = (slot + 1) & mask;
      } else if (beats(one, candidate(held))) {
        expected = held;
      } else {
        return slot;
      }
    }
  }

  VERBEAM_KERNEL uint64_t whole_text(const Candidate& one) {
    return text_after(rules_, hypothesis(one.from), one.move).whole;
  }

  VERBEAM_KERNEL void add_path(const Candidate& path, Candidate& winner) {
    if (&path != &winner && whole_text(path) != whole_text(winner)) return;
    const Score gap = winner.move.state.score - path.move.state.score;
    warp_.add(winner.mass, gap ? mass_below(gap) : Mass{kUnitMass});
  }

  VERBEAM_KERNEL static Score gain_of(const Candidate& one) {
    return one.mass > Mass{kUnitMass} ? log_of_mass(one.mass) : 0;
  }

  // Bisects for a limit that admits just `beam_size` candidates. If none does, `limit` is the
  // lowest that admits more.
  template <class Admits>
  VERBEAM_KERNEL bool find_limit(uint64_t& limit, Admits admits) {
    for (uint64_t low = 0; low < limit;) {
      const uint64_t middle = low + (limit - low) / 2;
      uint32_t admitted = 0;
      for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
        admitted += candidate(i).rank != kOut && admits(candidate(i), middle);
      }
      admitted = warp_.sum(admitted);
      if (admitted < rules_.beam_size) {
        low = middle + 1;
      } else {
        limit = middle;
        if (admitted == rules_.beam_size) return true;
      }
    }
    return false;
  }

  // Step 5, when too many are left.
  VERBEAM_KERNEL void select() {
    Score first = INT32_MIN, last = INT32_MAX;
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      first = larger(first, candidate(i).rank);
      if (candidate(i).rank != kOut) last = smaller(last, candidate(i).rank);
    }
    first = warp_.max(first);
    const auto lag = [first](Score rank) { return static_cast<uint64_t>(int64_t{first} - rank); };
    uint64_t lag_limit = lag(warp_.min(last)), key_limit = UINT64_MAX;
    const auto by_lag = [&](const Candidate& one, uint64_t limit) {
      return lag(one.rank) <= limit;
    };
    const auto by_key = [&](const Candidate& one, uint64_t limit) {
      return lag(one.rank) != lag_limit ? lag(one.rank) < lag_limit : one.key <= limit;
    };
    if (!find_limit(lag_limit, by_lag)) find_limit(key_limit, by_key);
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      if (!by_key(candidate(i), key_limit)) candidate(i).rank = kOut;
    }
  }

  // The rest of step 5. The slots have served, and now count the better ones with each future.
  VERBEAM_KERNEL void limit_futures() {
    warp_.sync();
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      Candidate& one = candidate(i);
      const uint64_t future = future_of<kBoost>(one.move.state);
      const Score score = one.move.state.score;
      uint32_t better = 0;
      for (uint32_t j = 0; one.rank != kOut && j < count_; ++j) {
        const Candidate& other = candidate(j);
        const Score rival = other.move.state.score;
        better += other.rank != kOut && (rival != score ? rival > score : other.key < one.key) &&
                  future_of<kBoost>(other.move.state) == future;
      }
      one.slot = better;
    }
    warp_.sync();
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      if (candidate(i).slot >= most_per_future(rules_)) candidate(i).rank = kOut;
    }
  }

  // The same as adding every kept candidate that ends a word to one WordRivals.
  VERBEAM_KERNEL WordRivals find_rivals() {
    WordRivals own, all;
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      const Candidate& one = candidate(i);
      if (one.rank != kOut && one.move.ends_word()) own.add(one.move.entry, one.move.state.score);
    }
    all.best = warp_.max(own.best);
    if (all.best == INT32_MIN) return all;
    all.best_entry = warp_.min(own.best == all.best ? own.best_entry : kNoEntry);
    all.second = warp_.max(own.best_entry == all.best_entry ? own.second : own.best);
    return all;
  }

  // Step 6.
  VERBEAM_KERNEL bool renew_beam(const Frame& frame) {
    const WordRivals rivals = find_rivals();
    size_ = 0;
    for (uint32_t first = 0; first < count_; first += kLanes) {
      const uint32_t i = first + warp_.lane;
      const bool kept = i < count_ && candidate(i).rank != kOut;
      const uint32_t keeping = warp_.ballot(kept);
      const uint32_t emitting = warp_.ballot(kept && candidate(i).move.emits);
      if (steps_ + Warp::count_bits(emitting) > item_.room.steps) return false;
      if (kept) {
        const Candidate& one = candidate(i);
        const Hypothesis from = hypothesis(one.from);
        const uint32_t step = steps_ + Warp::count_bits(emitting & lanes_before());
        if (one.move.emits) item_.steps[step] = step_of(from, one.move, frame.index, rivals);
        store(side_ ^ 1, size_ + Warp::count_bits(keeping & lanes_before()),
              take(rules_, frame, one.survivor, from, one.move, one.key, step));
      }
      size_ += Warp::count_bits(keeping);
      steps_ += Warp::count_bits(emitting);
    }
    side_ ^= 1;
    warp_.sync();
    return true;
  }

  VERBEAM_KERNEL void send_beam(Report& report) {
    warp_.sync();
    auto* hypotheses = reinterpret_cast<Hypothesis*>(item_.output);
    const uint32_t shared = smaller(size_, +SearchMemory::kHypotheses);
    copy_words(warp_, hypotheses, memory_.hypotheses[side_], shared);
    copy_words(warp_, hypotheses + shared, item_.hypotheses + side_ * rules_.beam_size + shared,
               size_ - shared);
    const uint32_t known = larger(item_.resume.step_count, 1u);
    report.hypotheses = size_;
    report.count = steps_ - known;
    report.settled_token = settled_;
    copy_words(warp_, reinterpret_cast<Step*>(hypotheses + size_), item_.steps + known,
               report.count);
  }

  // What finish() does for the single best text.
  VERBEAM_KERNEL bool send_best_path(uint32_t end_frame, Report& report) {
    warp_.sync();
    DirectLm lm;
    bool full = steps_ == item_.room.steps;
    for (uint32_t from = warp_.lane; from < size_; from += kLanes) {
      const Hypothesis last = hypothesis(from);
      end_text<kBoost>(rules_, lm, PastSteps{item_.steps, last}, last.state, [&](const Move& move) {
        full |= !offer(move, text_after(rules_, last, move).whole, from, 0);
      });
    }
    if (warp_.ballot(full)) return false;
    if (rules_.merging == Merging::kFuture) {
      count_ = memory_.offered;
    } else {
      merge(INT32_MIN);
    }
    uint32_t best = kFree;
    for (uint32_t i = warp_.lane; i < count_; i += kLanes) {
      Candidate& one = candidate(i);
      if (one.rank == kOut) continue;
      one.move.state.score += gain_of(one);
      if (best == kFree || beats(one, candidate(best))) best = i;
    }
    const WordRivals rivals = find_rivals();
    for (uint32_t span = 1; span < kLanes; span *= 2) {
      const uint32_t other = warp_.broadcast(best, warp_.lane ^ span);
      if (other != kFree && (best == kFree || beats(candidate(other), candidate(best)))) {
        best = other;
      }
    }
    const Candidate& ending = candidate(warp_.broadcast(best, 0));
    if (warp_.lane == 0) {
      item_.steps[steps_] = step_of(hypothesis(ending.from), ending.move, end_frame, rivals);
    }
    report.score += ending.move.state.score;
    report.count = send_path(steps_);
    return true;
  }

  // Parents lie close before their children, so one load of 32 serves several hops.
  VERBEAM_KERNEL uint32_t send_path(uint32_t last) {
    warp_.sync();
    uint32_t length = 0;
    for (uint32_t step = last; step != kNoStep;) {
      const uint32_t base = step;
      const uint32_t parent = warp_.lane <= base ? item_.steps[base - warp_.lane].parent : kNoStep;
      for (; step != kNoStep && base - step < kLanes; ++length) {
        if (warp_.lane == 0) item_.trail[length] = step;
        step = warp_.broadcast(parent, base - step);
      }
    }
    // Word by word, so that the writes that cross to the host fill whole lines.
    constexpr uint32_t kWords = sizeof(Step) / sizeof(uint32_t);
    for (size_t word = warp_.lane; word < size_t{length} * kWords; word += kLanes) {
      const Step& step = item_.steps[item_.trail[length - 1 - word / kWords]];
      reinterpret_cast<Cell*>(item_.output)[word] =
          reinterpret_cast<const Cell*>(&step)[word % kWords];
    }
    return length;
  }

  Warp& warp_;
  SearchMemory& memory_;
  const Rules& rules_;
  const Item& item_;
  uint32_t side_ = 0;     // which of the two beams is the current one
  uint32_t size_ = 0;     // of the beam
  uint32_t steps_ = 0;    // stored so far
  uint32_t count_ = 0;    // of the candidates
  uint32_t settled_ = 0;  // the sole token of the frame before the tile
};

// A warp for each item.
template <class Warp>
VERBEAM_KERNEL void search(Warp& warp, const Launch& launch, uint32_t index, SearchMemory& memory) {
  copy_words(warp, &memory.item, &launch.items[index], 1);
  copy_words(warp, &memory.rules, launch.items[index].rules, 1);
  warp.sync();
  Report report = survey(warp, memory.item);
  if (report.status == Status::kDone) {
    const bool done = memory.rules.boost.active()
                          ? WarpSearch<true, Warp>(warp, memory).run(launch.goal, report)
                          : WarpSearch<false, Warp>(warp, memory).run(launch.goal, report);
    if (!done) report.status = Status::kNeedsRoom;
  }
  publish(warp, report, launch.reports[index]);
}

}  // namespace verbeam::cuda

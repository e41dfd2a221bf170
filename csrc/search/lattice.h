// N-best from a search that merges as for the single best text. Where two hypotheses with different
// pasts merge, a join keeps the loser's, so the steps form a lattice in place of a tree.
#pragma once

#include <queue>
#include <span>
#include <vector>

#include "base/unspaced.h"
#include "search/finish.h"

namespace verbeam {

// A join is a step that adds nothing. Its parent is the winner's latest step, `scored_before` is
// the loser's, `word_margin` is the loser's lag, and the loser's token has the previous_ fields.
inline constexpr WordId kJoinWord = kNoWord - 1;

inline bool is_join(const Step& step) { return step.lm_word == kJoinWord; }

inline Step join_of(const Step* steps, const Hypothesis& winner, const Hypothesis& loser,
                    uint32_t frame) {
  return {winner.step,
          loser.step,
          kJoinWord,
          kNoEntry,
          steps[winner.step].token,
          frame,
          loser.token_end,
          loser.token_peak,
          winner.state.score - loser.state.score,
          0};
}

// Whether the two differ at most in the timing of their latest token, which needs no join.
inline bool have_one_past(const Step* steps, const Hypothesis& one, const Hypothesis& other) {
  const Step &a = steps[one.step], &b = steps[other.step];
  const bool a_joins = is_join(a), b_joins = is_join(b);
  return (one.step == other.step) | ((a.parent == b.parent) & (a.token == b.token) &
                                     (a.entry == b.entry) & !a_joins & !b_joins);
}

// No more are read. Several may still write one text, as where a closed vocabulary drops a word.
inline size_t most_paths(const Rules& rules) { return rules.beam_size; }

// The best path of each text in a lattice, best first, found as they are asked for.
//
// A path is walked from its end, and takes the winner's side at each join. The loser's side waits
// in a queue. A walk stops where a better one has been with the same text behind it.
class Alternatives {
 public:
  Alternatives(const Setup& setup, const Beam& beam);
  // Only to count and score the ways between two steps. The best scores 0.
  Alternatives(const Setup& setup, const Beam& beam, uint32_t first, uint32_t last, Score margin);

  // Finds paths until there are `count`, and returns whether there are.
  bool reach(size_t count);

  size_t size() const { return found_.size(); }
  // Relative to the beam's offset.
  int64_t score(size_t index) const { return walks_[found_[index]].score; }
  void trace(size_t index, std::vector<Step>& path) const;

 private:
  // A hash of what the writer makes of the steps after some step, built from its end. Countless
  // paths may write one text: by other pieces, by a lexicon's other spellings, or by other words
  // where no space shows them. It does not see a boost's spellings.
  class Suffix {
   public:
    void prepend(const Setup& setup, const Step& step);
    uint64_t text() const { return scramble(hash_) ^ lent_; }
    // Also what bears on the steps to come.
    uint64_t state() const;

   private:
    enum class Gap : uint8_t { kNone, kIfNeeded, kSpace };
    // Of the earliest word: the last two are within and before a lexicon's spelling.
    enum class Part : uint8_t { kAsHeard, kSpelling, kMarks };

    void prepend(const Lexicon& lexicon, std::string_view bytes);

    uint64_t hash_ = 0;
    uint32_t lent_ = 0;  // a hash of the capitals and marks that tokens give a lexicon's spellings
    uint32_t entry_ = kNoEntry;  // whose spelling is due, until its last letter comes
    Part part_ = Part::kAsHeard;
    Gap gap_ = Gap::kNone;             // before the text
    Script script_ = Script::kSpaced;  // of its start, if words end anywhere
  };
  // Part of a path: trail_[begin] up to trail_[end] are its steps, the latest first.
  struct Walk {
    int64_t score;
    uint32_t ending;
    uint32_t last;   // the step where it starts
    uint32_t later;  // the walk from which it turned off
    uint32_t turn;   // the place in trail_ of the join where it did
    uint32_t begin, end;
    Suffix suffix;
  };

  bool follow(uint32_t index);
  bool is_first_at(uint32_t step, uint64_t suffix);

  const Setup& setup_;
  const Beam& beam_;
  uint32_t first_;  // the step where paths start
  std::vector<Ending> endings_;
  int64_t least_;  // no walk turns off to lag by more than the beam's margin
  std::vector<Walk> walks_;
  std::priority_queue<std::pair<int64_t, uint32_t>> waiting_;  // scores, and ~ their walks
  std::vector<uint32_t> trail_, found_;
  std::vector<uint64_t> visits_;  // a hash set, with 0 for a free slot
  size_t visit_count_ = 0;
};

// Noise makes thousands of joins a frame. But once the past of each hypothesis has as many
// texts as will be read, a loser that lags as much as the last of those needs no join.
class JoinLimit {
 public:
  explicit JoinLimit(const Setup& setup) : setup_(setup) {}

  bool admits(Score lag) const { return lag < lag_; }

  // Lowers the limit each time that the lattice has doubled.
  void review(const Beam& beam) {
    if (beam.steps.size() >= due_steps_) lower(beam);
  }

 private:
  void lower(const Beam& beam);

  const Setup& setup_;
  Score lag_ = INT32_MAX;
  size_t due_steps_ = 1 << 16;
};

}  // namespace verbeam

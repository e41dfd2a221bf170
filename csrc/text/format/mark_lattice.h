#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "lm/lm_view.h"

namespace verbeam::formatting {

inline constexpr std::string_view kSearchMarks = ",.?:;";
inline constexpr size_t kNoMark = kSearchMarks.size();

// A word's bigrams with each mark. Most of a search's look-ups are these, so they are copied out
// of the model's table to where one cache miss finds them all.
struct MarkBigrams {
  static constexpr float kAbsent = 1000;  // as a probability

  Weights mark_after[kSearchMarks.size()], mark_before[kSearchMarks.size()];
};

// The paths of a Viterbi search, a round for each word and one for its mark. Paths that the model
// cannot tell apart merge, and only the better goes on.
class MarkLattice {
 public:
  // A word or mark on some path, and the step before it.
  struct Step {
    WordId token;
    uint32_t parent;
    uint8_t mark;  // kNoMark for a word
  };

  // `bigrams` goes by word id.
  MarkLattice(const LmView& lm, const MarkBigrams* bigrams, float beam, size_t words);

  // Lets every path go on with a token, or with none.
  void offer(WordId token, size_t mark, float bonus);
  void offer_nothing();
  void next_round();

  uint32_t best_step() const { return paths_.front().step; }
  const Step& step(uint32_t at) const { return steps_[at]; }

 private:
  struct Path {
    Context context;
    float score;
    uint32_t step;
    uint32_t backoffs;  // where those of its context start, the shortest first
  };

  // A path with one more token, while longer and longer n-grams are sought for it.
  struct Trial {
    Path from;
    Context next;
    uint64_t key;
    WordId token;
    uint32_t earlier;  // the step that the next longer n-gram takes in
    uint32_t matched;  // words of context in the longest n-gram so far
    uint32_t backoffs;
    float probability;
    uint8_t mark;
  };

  void match(Trial& trial, Weights weights);
  void seek_longer_ngrams();
  Path* admit(const Path& path);

  const LmView& lm_;
  const MarkBigrams* bigrams_;
  float beam_, best_;
  std::vector<Step> steps_;
  std::vector<Path> paths_, next_paths_;
  std::vector<float> backoffs_, next_backoffs_;
  uint32_t backoffs_used_ = 0;
  std::vector<Trial> trials_;
  std::vector<uint32_t> seeking_;
};

}  // namespace verbeam::formatting

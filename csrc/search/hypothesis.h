#pragma once

#include "scorer/scorer_view.h"

namespace verbeam {

inline constexpr uint32_t kNoStep = UINT32_MAX;

// Margins over rivals are only known up to this.
inline constexpr Score kClearMargin = 10 * kNat;

// One emitted token, and the word that ends just before it. Steps form a tree in an array, where
// a parent comes before its children.
struct Step {
  uint32_t parent;
  uint32_t scored_before;  // the latest ancestor with an lm_word
  WordId lm_word;          // what the LM scored here, or kNoWord
  uint32_t entry;
  uint32_t token;  // kNoToken in the first and the last step
  uint32_t frame;
  uint32_t previous_end;  // one past the last frame of the parent's token
  Score previous_peak;    // the best margin of the parent's token over any other in its frames
  Score word_margin;      // over the best hypothesis that ended another word in this frame
  float log10;            // of lm_word
};

// Hashes of the text so far, kept only where different texts must stay apart.
struct TextHash {
  uint64_t whole;
  uint64_t recent;  // of the last 64 bytes
  bool in_word;
};

struct Hypothesis {
  State state;
  uint64_t key;  // hypotheses with one key merge
  TextHash text;
  uint32_t step;         // its latest
  uint32_t scored_step;  // its latest with an lm_word
  uint32_t token_end;    // these two are the next step's previous_end and previous_peak
  Score token_peak;
};

// The LM's view of a hypothesis: `latest`, unless it is kNoWord, and then the steps' words.
struct History {
  const Step* steps;
  uint32_t step;
  WordId latest = kNoWord;

  VERBEAM_HD WordId pop() {
    WordId word = latest;
    latest = kNoWord;
    if (word == kNoWord) {
      word = steps[step].lm_word;
      step = steps[step].scored_before;
    }
    return word;
  }
};

// A hypothesis as the scorer's Past.
struct PastSteps {
  // Far longer than any word of a language that has spaces.
  static constexpr uint32_t kEndlessWordFrames = 2048;

  const Step* steps;
  const Hypothesis& hypothesis;

  VERBEAM_HD History words(WordId latest) const { return {steps, hypothesis.scored_step, latest}; }
  VERBEAM_HD uint32_t last_token() const { return steps[hypothesis.step].token; }
  VERBEAM_HD bool word_is_endless() const {
    return steps[hypothesis.step].frame > steps[hypothesis.scored_step].frame + kEndlessWordFrames;
  }
};

}  // namespace verbeam

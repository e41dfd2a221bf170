#pragma once

#include "base/score.h"
#include "biasing/boost_view.h"
#include "lexicon/lexicon_view.h"

namespace verbeam {

// The trie node of a word that the lexicon does not have.
inline constexpr NodeId kOffTrie = kNoNode;

// What a step ends, when it is not a lexicon entry.
inline constexpr uint32_t kNoEntry = UINT32_MAX;           // nothing: the word goes on
inline constexpr uint32_t kUnknownEntry = UINT32_MAX - 1;  // a word that the lexicon lacks
inline constexpr uint32_t kEmptyEntry = UINT32_MAX - 2;    // a gap, or marks alone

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

// All that decides a hypothesis's future.
struct State {
  uint64_t context_key;
  uint32_t context_length;
  NodeId node;
  uint32_t token;  // of the last frame, blank included
  BoostState boost;
  Score score;  // relative to the last frame's top; includes the estimate of the open word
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

// One way for a hypothesis to take a token.
struct Move {
  State state;
  uint32_t entry;
  WordId lm_word;
  float log10;
  bool emits;  // neither blank nor a repeat

  VERBEAM_HD bool ends_word() const { return entry != kNoEntry && entry != kEmptyEntry; }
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

}  // namespace verbeam

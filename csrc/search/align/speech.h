#pragma once

#include <string>
#include <vector>

#include "emissions/prune.h"
#include "search/align/speller.h"

namespace verbeam::align {

// A token with its frames.
struct Peak {
  uint32_t token;
  uint32_t start_frame, end_frame;
  Score margin;  // the most by which it led the other tokens; negative if it never did
};

// What the model hears without a script: each frame's best token. The emissions must outlive this.
class Speech {
 public:
  // In nats. No wider margin counts.
  static constexpr float kSureMargin = 6;

  struct HeardToken : Peak {
    uint32_t letters_begin;
    bool starts_word;  // it has letters, and a token parts it from the letters before
    bool may_start;    // or it has letters, and none need part them
  };

  Speech(const Emissions& matrix, const Speller& speller);

  uint32_t size() const { return static_cast<uint32_t>(heard.size() - 1); }
  std::string_view letters_of(uint32_t begin, uint32_t end) const {
    return {letters.data() + heard[begin].letters_begin, letters.data() + heard[end].letters_begin};
  }
  // The first of `heard` that starts at this frame or later.
  uint32_t first_from(uint32_t frame) const;

  uint32_t best_token(uint32_t frame) const { return survivors(frame)->token; }
  // Whether the blank has no rival.
  bool is_silent(uint32_t frame) const;
  // Of a token that has `score` in the frame.
  Score margin(uint32_t frame, uint32_t token, Score score) const;
  // The sum of each frame's best value.
  int64_t best_total() const { return pruned_.best_total; }

  const Emissions emissions;
  std::vector<HeardToken> heard;  // and one more, which marks the end
  std::string letters;            // as a Manuscript has them

 private:
  const Survivor* survivors(uint32_t frame) const {
    return pruned_.survivors + (frame ? pruned_.ends[frame - 1] : 0);
  }
  bool has_rival(uint32_t frame) const {
    return survivors(frame) + 1 < pruned_.survivors + pruned_.ends[frame];
  }

  uint32_t blank_;
  Pruner pruner_;
  PrunedView pruned_;
};

}  // namespace verbeam::align

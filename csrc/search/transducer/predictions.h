#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "scorer/scorer_view.h"

namespace verbeam::transducer {

// The predictor's state after a sequence of tokens. It is worked out only if a hypothesis that
// needs it outlasts pruning.
struct Prediction {
  uint64_t sequence;                                   // a hash of the tokens
  uint32_t token;                                      // the last
  std::shared_ptr<const Prediction> before = nullptr;  // null for the first, and once it is known
  std::vector<float> state = {};                       // empty until then

  bool known() const { return !state.empty(); }
};

// Hypotheses often take the same tokens in different frames, and then share a prediction.
class Predictions {
 public:
  std::shared_ptr<Prediction> after(const std::shared_ptr<Prediction>& before, uint32_t token,
                                    uint32_t frame) {
    const uint64_t sequence = scramble(scramble(before->sequence) ^ (uint64_t{token} + 1));
    Recent& recent = recent_[sequence];
    if (!recent.prediction) {
      recent.prediction = std::make_shared<Prediction>(Prediction{sequence, token, before});
    }
    recent.frame = frame;
    return recent.prediction;
  }

  void forget_old(uint32_t frame) {
    std::erase_if(recent_,
                  [&](const auto& item) { return item.second.frame + kKeptFrames < frame; });
  }

 private:
  static constexpr uint32_t kKeptFrames = 8;
  struct Recent {
    std::shared_ptr<Prediction> prediction;
    uint32_t frame = 0;  // of its last use
  };

  std::unordered_map<uint64_t, Recent> recent_;
};

}  // namespace verbeam::transducer

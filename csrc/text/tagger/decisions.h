#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace verbeam::formatting {

inline constexpr int kTagChoices = 6;
// The marks head tells none, comma, full stop and question mark apart.
inline constexpr int kHeadMarks = 4;
inline constexpr float kCostsANat = 256;
inline constexpr int16_t kImpossible = INT16_MAX;
inline constexpr int16_t kUnplaced = INT16_MIN;

enum Case : int16_t { kLower, kCapital, kUpper, kMixed, kCaseCount };

// All that formatting needs of one word's logits. kernels/tags.py writes the same record.
// Choices are best first, and a cost is the distance from the best logit of its head.
struct Decision {
  int16_t tags[kTagChoices];
  int16_t tag_costs[kTagChoices - 1];  // of the runners-up
  int16_t spans[kTagChoices];
  int16_t span_costs[kTagChoices - 1];
  int16_t classes[2];
  int16_t cases[2];
  int16_t mark_costs[kHeadMarks];
  int16_t shift;  // how far the swaps of the best tags move this word, or kUnplaced
};

// A head that the model lacks is empty.
struct Logits {
  std::span<const float> tags, spans, classes, marks, cases;
};

Decision decide(const Logits& logits);

// Lower-case words that an encoder reads together, and the room for a decision on each.
struct Window {
  std::span<const std::string_view> words;
  Decision* decisions;
};

// A long text is read in windows of up to `core` words, with `margin` more on each side.
struct Reach {
  size_t core, margin;
};

class Network {
 public:
  virtual ~Network() = default;
  // By default 168 words, which at three pieces each fit BERT's 512.
  virtual Reach reach() const { return {128, 20}; }
  virtual void run(std::span<const Window> windows, int threads) const = 0;
};

}  // namespace verbeam::formatting

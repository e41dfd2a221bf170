#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "text/format/passage.h"

namespace verbeam::formatting {

// With margins, a window has at most 168 words, which at three pieces each fit BERT's 512.
inline constexpr size_t kLongestCore = 128, kShortestCore = 80, kMargin = 20;

// Cuts a text into overlapping windows, and remembers the decisions on each, so that a later look
// at the text reads only what has changed.
class Windows {
 public:
  using Filter = bool (*)(std::span<const std::string_view> keys);

  // Points each word to its decision, and adds the windows that a network has yet to fill to
  // `wanted`. Words in windows that `filter`, if any, turns down get no decision.
  void assign(Passage& passage, Filter filter, std::vector<Window>& wanted);

 private:
  std::vector<std::string_view> keys_;
  std::unordered_map<std::string, std::unique_ptr<Decision[]>> known_;
};

}  // namespace verbeam::formatting

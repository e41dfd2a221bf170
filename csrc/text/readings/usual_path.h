#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/interrupt.h"
#include "text/readings/normalizer.h"

namespace verbeam::text {

// Walks the usual spans of a text. A list of numbers has many tokens and far more readings, so it
// holds only the tokens nearby, and the readings of one span.
class UsualPath {
 public:
  UsualPath(const Normalizer& normalizer, std::string_view text);

  // Null at the end. The span, and the places of the tokens, hold until the next call.
  const Span* next();
  const Tokens& tokens() const { return tokens_; }

 private:
  const Normalizer& normalizer_;
  Arena arena_;
  Arena::Use use_{arena_};
  Tokens tokens_;
  std::unique_ptr<SpanFinder> finder_;
  std::vector<Span> spans_;
  int at_ = 0;
  InterruptPacer pacer_;
};

}  // namespace verbeam::text

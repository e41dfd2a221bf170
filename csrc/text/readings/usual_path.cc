#include "text/readings/usual_path.h"

#include <algorithm>

namespace verbeam::text {

UsualPath::UsualPath(const Normalizer& normalizer, std::string_view text)
    : normalizer_(normalizer),
      tokens_(text, 32 * SpanFinder::kReach),
      finder_(normalizer.finder(tokens_, SpanFinder::kUsual)) {}

const Span* UsualPath::next() {
  if (tokens_.partial() && at_ + SpanFinder::kReach >= tokens_.size()) {
    tokens_.slide(at_ - SpanFinder::kReach);
    at_ = SpanFinder::kReach;
    finder_ = normalizer_.finder(tokens_, SpanFinder::kUsual);
  }
  if (at_ == tokens_.size()) return nullptr;
  pacer_.count();
  arena_.clear();
  spans_.clear();
  finder_->find(at_, spans_);
  const Span& span = *std::ranges::find_if(spans_, &Span::usual);
  at_ = span.end;
  return &span;
}

}  // namespace verbeam::text

#include "text/readings/spans.h"

#include <algorithm>
#include <string>

#include "base/interrupt.h"

namespace verbeam::text {
namespace {

// Each has a space on both sides, so that only whole words are found in it.
using Names = std::vector<std::string>;

void add_names(Names& names, const Node& node) {
  if (!node.left) return names.push_back(std::string(" ").append(node.text) + ' ');
  add_names(names, *node.left);
  if (node.right) add_names(names, *node.right);
}

bool holds(const std::string& name, const std::string& part) {
  return name.find(part) != name.npos;
}

// Without the short ones: "dollar" says less than "canadian dollar".
Names full_names(Reading unit) {
  Names all, full;
  add_names(all, *unit.node());
  for (const std::string& name : all) {
    const auto longer = [&](const std::string& other) {
      return other != name && holds(other, name);
    };
    if (std::ranges::none_of(all, longer)) full.push_back(name);
  }
  return full;
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {
      "PLAIN", "PUNCT", "VERBATIM", "LETTERS", "CARDINAL", "ORDINAL",   "DECIMAL", "FRACTION",
      "DIGIT", "MONEY", "MEASURE",  "DATE",    "TIME",     "TELEPHONE", "ADDRESS", "ELECTRONIC"};
  return kNames[static_cast<int>(kind)];
}

bool units_differ(const Span& one, const Span& other) {
  if (!one.unit || !other.unit || one.unit.node() == other.unit.node()) return false;
  // Their words tell these apart, and "50¢" is "$0.50".
  if ((one.kind == Kind::kMoney) != (other.kind == Kind::kMoney)) return false;
  const Names ours = full_names(one.unit), theirs = full_names(other.unit);
  const auto related = [](const auto& a, const auto& b) { return holds(a, b) || holds(b, a); };
  return std::ranges::find_first_of(ours, theirs, related) == ours.end();
}

SpanGraph::SpanGraph(const Tokens& tokens, SpanFinder& finder) : first_span_(tokens.size() + 1) {
  spans_.reserve(tokens.size() + 12);
  // Until the loop reaches a token, its slot says whether some span ends there.
  first_span_[0] = true;
  InterruptPacer pacer;
  for (int i = 0; i < tokens.size(); ++i) {
    const bool reached = first_span_[i];
    const int first = first_span_[i] = static_cast<int>(spans_.size());
    if (!reached) continue;
    pacer.count();
    finder.find(i, spans_);
    for (const Span& span : spans().subspan(first)) first_span_[span.end] = true;
  }
  first_span_.back() = static_cast<int>(spans_.size());
}

const Span& SpanGraph::written_choice(int token) const {
  return *std::ranges::find_if(spans_at(token), &Span::usual);
}

const Span& SpanGraph::spoken_choice(int token) const {
  return *std::ranges::find_if(spans_at(token),
                               [](const Span& span) { return span.use != Span::kOther; });
}

}  // namespace verbeam::text

#include "text/format/evidence.h"

#include <algorithm>

#include "base/ascii.h"
#include "text/grammar/fragments.h"

namespace verbeam::formatting {
namespace {

// A label that is not among a word's best is this much worse than the last of them.
constexpr float kUnlisted = 2;
// No one word outweighs everything else, however sure the tagger is.
constexpr float kSurest = 14;

uint32_t bit_of(Shape shape) { return 1u << static_cast<int>(shape); }

// A class that names no shape stands for all of that class, as do those of an older tagger.
uint32_t shapes_named(std::string_view name, const std::vector<std::string>& labels) {
  uint32_t shapes = name == "PUNCT"      ? bit_of(Shape::kPlain)
                    : name == "VERBATIM" ? bit_of(Shape::kLetters)
                                         : 0;
  for (size_t shape = 0; shape < std::size(kShapes); ++shape) {
    const auto is_own = [&](std::string_view label) {
      return label.substr(label.starts_with('_')) == kShapes[shape].label;
    };
    if (is_own(name) ||
        (name == kShapes[shape].semiotic_class && std::ranges::none_of(labels, is_own))) {
      shapes |= 1u << shape;
    }
  }
  return shapes;
}

// The least, over a head's best labels, of its cost plus what `misfit` gives for it.
template <class Misfit>
float least_cost(const int16_t (&labels)[kTagChoices], const int16_t (&costs)[kTagChoices - 1],
                 Misfit misfit) {
  float least = std::min(costs[kTagChoices - 2] / kCostsANat + kUnlisted, kSurest);
  for (int rank = 0; rank < kTagChoices; ++rank) {
    const float cost = rank ? costs[rank - 1] / kCostsANat : 0;
    if (cost >= least) break;
    least = std::min(least, cost + misfit(labels[rank]));
  }
  return least;
}

// Aligners differ on which word gets a comma, a zero or a separator, so near misses count.
float distance(const Tag& one, const Tag& other) {
  if (one.keeps || other.keeps) return one.keeps == other.keeps ? 0 : kSurest;
  if (one.fragment == other.fragment) return 0;
  if (one.deletes() || other.deletes()) return 1;
  const auto separator = [](std::string_view text) {
    const size_t at = text.find_first_of(".:/-");
    return at == text.npos ? 0 : text[at];
  };
  const bool same_edges = one.fragment.starts_with('_') == other.fragment.starts_with('_') &&
                          one.fragment.ends_with('_') == other.fragment.ends_with('_');
  return 0.5f + 3.f * !same_edges + 4.f * (separator(one.fragment) != separator(other.fragment));
}

}  // namespace

Evidence::Evidence(const Labels& labels, const Grammar& grammar) : grammar_(&grammar) {
  for (const std::string_view label : labels.spans) {
    const bool opens = label.starts_with('_');
    spans_.push_back({shapes_named(label.substr(opens), labels.spans), opens});
  }
  if (!spans_.empty()) return;
  for (const std::string& label : labels.tags) tags_.push_back(Tag::parse(label));
  for (const std::string& name : labels.classes)
    class_shapes_.push_back(shapes_named(name, labels.classes));
}

float Evidence::span_cost(const Decision& decision, Shape shape, bool opens) const {
  return least_cost(decision.spans, decision.span_costs, [&](int label) {
    return (spans_[label].shapes & bit_of(shape)) && spans_[label].opens == opens ? 0 : kSurest;
  });
}

float Evidence::cost_as_any_number(const Decision& decision, bool may_keep) const {
  using enum Shape;
  uint32_t fitting = may_keep ? bit_of(kPlain) : 0;
  for (const Shape shape : {kRange, kCardinal, kCompound, kDecimal, kDigits, kMoney, kMeasure,
                            kTelephone, kTime, kDate, kPrice})
    fitting |= bit_of(shape);
  return least_cost(decision.spans, decision.span_costs,
                    [&](int label) { return spans_[label].shapes & fitting ? 0 : kSurest; });
}

float Evidence::tag_cost(const Decision& decision, const Tag& tag, Shape shape) const {
  const float cost = least_cost(decision.tags, decision.tag_costs,
                                [&](int label) { return distance(tags_[label], tag); });
  if (shape == Shape::kPlain || tag.keeps || class_shapes_.empty()) return cost;
  const auto fits = [&](int rank) { return class_shapes_[decision.classes[rank]] & bit_of(shape); };
  return cost + (fits(0) ? 0 : fits(1) ? 0.2f : 0.4f);
}

float Evidence::against_keeping(const Decision& decision) const {
  return spans_.empty() ? tag_cost(decision, {.keeps = true, .fragment = {}}, Shape::kPlain)
                        : span_cost(decision, Shape::kPlain, false);
}

float Evidence::against(const Candidate& candidate, std::span<const PassageWord> words,
                        std::span<const HeardWord> heard) const {
  const std::vector<std::string> tags =
      spans_.empty() ? tags_of(candidate, heard, *grammar_) : std::vector<std::string>();
  float cost = 0;
  for (size_t at = candidate.first; at < candidate.last; ++at) {
    const Decision& decision = *words[at].decision;
    if (!spans_.empty()) {
      const float whole = span_cost(decision, candidate.shape, at == candidate.first);
      cost += whole <= candidate.cost_in_parts
                  ? whole
                  : std::min(whole, candidate.cost_in_parts +
                                        cost_as_any_number(decision, at < candidate.second_end));
      continue;
    }
    const Tag tag = Tag::parse(tags[at - candidate.first]);
    const float own = tag_cost(decision, tag, candidate.shape);
    // A kept word joins the fragment before it, as in "u k's".
    const bool as_kept = tag.fragment == std::string(words[at].key) + '_';
    cost += as_kept ? std::min(own, against_keeping(decision)) : own;
  }
  return cost;
}

}  // namespace verbeam::formatting

// Lists the best few readings of a text, without building the rest.

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "text/readings/normalizer.h"

namespace verbeam::text {
namespace {

constexpr size_t kMaxReadings = 10000;
constexpr size_t kMaxPhraseBytes = 1000;
constexpr int kUnusualCost = 1, kOtherSpanCost = 3, kRareCost = 5;

struct Candidate {
  int cost;
  std::string words;
};

// Cheapest first, each wording once.
using Candidates = std::vector<Candidate>;

class Lister {
 public:
  explicit Lister(size_t limit) : limit_(limit) {}

  Candidates list(const Node& node) const {
    if (!node.left) {
      return {{0, ascii_lowered(std::string(node.text))}};
    }
    if (node.type == Node::kSequence) return joined(list(*node.left), list(*node.right));
    if (node.type == Node::kChoice)
      return merged(list(*node.left), list(*node.right), kUnusualCost);
    return merged({}, list(*node.left), node.type == Node::kRare ? kRareCost : 0);
  }

  Candidates joined(const Candidates& heads, const Candidates& tails) const {
    Candidates pairs;
    for (size_t i = 0; i < heads.size(); ++i) {
      // (i + 1) * (j + 1) pairs cost no more than this one, so the later ones cannot be needed.
      for (size_t j = 0; j < tails.size() && (i + 1) * (j + 1) <= limit_; ++j) {
        pairs.push_back({heads[i].cost + tails[j].cost, heads[i].words});
        append_words(pairs.back().words, tails[j].words);
      }
    }
    return best(std::move(pairs));
  }

  Candidates merged(Candidates usual, Candidates others, int extra_cost) const {
    for (Candidate& other : others)
      usual.push_back({other.cost + extra_cost, std::move(other.words)});
    return best(std::move(usual));
  }

 private:
  Candidates best(Candidates all) const {
    std::ranges::stable_sort(all, {}, &Candidate::cost);
    std::unordered_set<std::string_view> seen;
    Candidates kept;
    for (const Candidate& candidate : all) {
      if (kept.size() < limit_ && seen.insert(candidate.words).second) kept.push_back(candidate);
    }
    return kept;
  }

  size_t limit_;
};

}  // namespace

std::vector<std::string> Normalizer::readings(std::string_view text, size_t limit) const {
  if (limit > kMaxReadings)
    reject("at most ", kMaxReadings, " readings can be listed, not ", limit);
  if (text.size() > kMaxPhraseBytes) {
    reject("readings are listed for up to ", kMaxPhraseBytes, " bytes of text, not ", text.size());
  }
  Arena arena;
  const Arena::Use use(arena);
  const Tokens tokens(text);
  const SpanGraph graph = scan(tokens, SpanFinder::kEveryWay);
  // One more than asked for, as the empty reading is dropped.
  const Lister lister(limit + 1);
  std::vector<Candidates> up_to(tokens.size() + 1);
  up_to[0] = {{0, ""}};
  // Readings that take a usual span apart ("six to fifty five" for "6:55") are not worth listing.
  std::vector<bool> boundary(tokens.size() + 1);
  for (int at = 0; at < tokens.size(); at = graph.spoken_choice(at).end) boundary[at] = true;
  boundary.back() = true;
  for (const Span& span : graph.spans()) {
    const int cost = &span == &graph.spoken_choice(span.begin) ? 0 : kOtherSpanCost;
    if (!boundary[span.begin] || !boundary[span.end]) continue;
    if (cost && span.reading.node()->type == Node::kRare) continue;
    Candidates longer = lister.joined(up_to[span.begin], lister.list(*span.reading.node()));
    up_to[span.end] = lister.merged(std::move(up_to[span.end]), std::move(longer), cost);
  }
  std::vector<std::string> found;
  for (Candidate& candidate : up_to.back()) {
    if (found.size() < limit && !candidate.words.empty())
      found.push_back(std::move(candidate.words));
  }
  return found;
}

}  // namespace verbeam::text

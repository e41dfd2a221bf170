#include "search/align/graph.h"

#include <algorithm>

namespace verbeam::align {
namespace {

using text::Node;

// Small beside what a wrong letter costs, so that they decide only where the speech does not.
constexpr Score kUnusualCost = kNat / 4, kOtherSpanCost = kNat, kRareCost = 4 * kNat;
// A word that fits on either side of a departure goes with the rest of its line or sentence.
constexpr Score kAsideBreakGain = 2 * kNat, kSkipBreakGain = kNat / 4;
constexpr uint32_t kNoNodeYet = UINT32_MAX;

class Builder {
 public:
  Builder(const GraphSources& sources, const Departures& costs, std::span<const uint32_t> units,
          bool every_way, size_t most_states, Graph& graph)
      : sources_(sources),
        costs_(costs),
        script_(sources.script),
        speller_(sources.speller),
        units_(units),
        every_way_(every_way),
        most_states_(most_states),
        graph_(graph) {}

  // False if it has grown too large, and is unfinished.
  bool build() {
    graph_.inside_word.clear();
    graph_.arcs.clear();
    graph_.shortcuts.clear();
    graph_.spans.clear();
    std::string passage;
    std::vector<size_t> offsets;
    for (const uint32_t unit : units_) {
      offsets.push_back(passage.size());
      if (script_.units[unit].kind != Unit::kUnspellable) passage += script_.text_of(unit);
      passage += ' ';
    }
    text::Arena arena;
    const text::Arena::Use use(arena);
    const text::Tokens tokens(passage);
    const text::SpanGraph spans = sources_.normalizer.scan(
        tokens, every_way_ ? text::SpanFinder::kEveryWay : text::SpanFinder::kUsual);

    // Which of `units_` holds each token.
    std::vector<uint32_t> holders(tokens.size() + 1, units_.size());
    for (int token = 0, at = 0; token < tokens.size(); ++token) {
      const size_t offset = tokens[token].text.data() - passage.data();
      while (at + 1u < offsets.size() && offsets[at + 1] <= offset) ++at;
      holders[token] = at;
    }
    // Nodes 0 to units_.size() lie between the units, and the next between the tokens of one.
    graph_.last_node = units_.size();
    graph_.inside_word.resize(units_.size() + 1);
    std::vector<uint32_t> inner(tokens.size() + 1, kNoNodeYet);
    for (int token = 1; token < tokens.size(); ++token) {
      if (holders[token] == holders[token - 1]) inner[token] = add_node(false);
    }
    const auto node_or = [&](int token, uint32_t edge) {
      return inner[token] == kNoNodeYet ? edge : inner[token];
    };

    int token = 0;
    for (uint32_t at = 0; at < units_.size(); ++at) {
      add_departures(at);
      for (; holders[token] == at; ++token) {
        runs_on_ = script_.units[units_[at]].runs_on;
        for (const text::Span& span : spans.spans_at(token)) {
          const uint32_t last = holders[span.end - 1];
          if (units_[last] - units_[at] != last - at) continue;
          graph_.spans.push_back({units_[at], units_[last] + 1});
          add_reading(*span.reading.node(), node_or(token, at), node_or(span.end, last + 1),
                      span.use == text::Span::kOther ? kOtherSpanCost : 0);
        }
      }
      add_own_letters(at);
    }
    add_aside(units_.size());
    return !too_large();
  }

 private:
  bool too_large() const { return every_way_ && graph_.states() > most_states_; }

  uint32_t add_node(bool inside_word) {
    graph_.inside_word.push_back(inside_word);
    return graph_.inside_word.size() - 1;
  }

  bool is_unspellable(uint32_t at) const {
    return at < units_.size() && script_.units[units_[at]].kind == Unit::kUnspellable;
  }

  bool after_break(uint32_t at) const {
    return at < units_.size() && script_.units[units_[at]].after_break;
  }

  // Other speech is to be expected beside a word that the tokens cannot spell. After a note it is
  // cheap, or the note would take a filler for its own.
  Score aside_cost(uint32_t node) const {
    if (is_unspellable(node) || is_unspellable(node - 1)) return 0;
    const Score opening = to_score(costs_.aside_opening);
    if (node > 0 && script_.units[units_[node - 1]].is_note) return opening / 3;
    return opening - (after_break(node) ? kAsideBreakGain : 0);
  }

  void add_aside(uint32_t node) {
    graph_.arcs.push_back({node, node, Graph::kAside, aside_cost(node), 0});
  }

  // Skipping runs on a track of its own, so that a run of units pays to open only once.
  void add_departures(uint32_t at) {
    add_aside(at);
    const uint32_t unit = units_[at], skipped = add_node(false);
    const Score letters =
        to_score(costs_.skipped_letter * script_.letters_of(unit, unit + 1).size());
    const bool expected = is_unspellable(at) || script_.units[unit].kind == Unit::kMute ||
                          script_.units[unit].is_note;
    if (expected) graph_.shortcuts.push_back({at, at + 1, letters});
    const Score opening = to_score(costs_.skip_opening) - (after_break(at) ? kSkipBreakGain : 0);
    graph_.shortcuts.push_back({at, skipped, opening + letters});
    if (at > 0) graph_.shortcuts.push_back({skipping_, skipped, letters});
    graph_.shortcuts.push_back({skipped, at + 1, 0});
    skipping_ = skipped;
  }

  // "e-mail" as one word, and "2021" for a model that writes digits.
  void add_own_letters(uint32_t at) {
    const Unit& unit = script_.units[units_[at]];
    if (unit.kind != Unit::kOther) return;
    graph_.spans.push_back({units_[at], units_[at] + 1});
    runs_on_ = unit.runs_on;
    for (const std::string& letters : speller_.spellings(script_.text_of(units_[at]))) {
      add_spelling(letters, at, at + 1, 0, false);
    }
  }

  void add_reading(const Node& node, uint32_t from, uint32_t to, Score cost) {
    if (too_large()) return;
    if (!node.left) return add_words(node.text, from, to, cost, node.type == Node::kLetters);
    if (node.type == Node::kSequence) {
      const uint32_t middle = add_node(false);
      add_reading(*node.left, from, middle, cost);
      return add_reading(*node.right, middle, to, 0);
    }
    add_reading(*node.left, from, to, cost + (node.type == Node::kRare ? kRareCost : 0));
    if (node.right && every_way_) add_reading(*node.right, from, to, cost + kUnusualCost);
  }

  void add_words(std::string_view words, uint32_t from, uint32_t to, Score cost, bool breakable) {
    if (words.empty()) return graph_.shortcuts.push_back({from, to, cost});
    text::for_each_word(words, [&](std::string_view word) {
      const uint32_t next = word.end() == words.end() ? to : add_node(false);
      if (speller_.is_regular(word)) {
        add_spelling(word, from, next, cost, breakable);
      } else {
        for (const std::string& letters : speller_.spellings(word)) {
          add_spelling(letters, from, next, cost, breakable);
        }
      }
      from = next;
      cost = 0;
    });
  }

  void add_spelling(std::string_view letters, uint32_t from, uint32_t to, Score cost,
                    bool breakable) {
    // A node before each letter. The first follows a token that only parts words.
    const uint32_t first = add_node(false);
    graph_.inside_word.resize(first + letters.size(), true);
    const auto span = static_cast<uint32_t>(graph_.spans.size() - 1);
    const auto add_arcs = [&](uint32_t source, size_t at, bool starting_word, Score arc_cost) {
      speller_.for_each_token(
          letters.substr(at), starting_word, [&](uint32_t token, size_t length) {
            const auto target = static_cast<uint32_t>(first + at + length);
            graph_.arcs.push_back(
                {source, at + length == letters.size() ? to : target, token, arc_cost, span});
          });
    };
    add_arcs(from, 0, true, cost);
    if (runs_on_) graph_.shortcuts.push_back({from, first, cost});
    for (size_t at = 0; at < letters.size(); ++at) {
      add_arcs(first + at, at, false, 0);
      const bool at_apostrophe = at > 0 && (letters[at] == '\'' || letters[at - 1] == '\'');
      if (at > 0 && (breakable || (at_apostrophe && speller_.parts_at_apostrophes()))) {
        add_arcs(first + at, at, true, 0);
      }
    }
  }

  const GraphSources& sources_;
  const Departures& costs_;
  const Manuscript& script_;
  const Speller& speller_;
  const std::span<const uint32_t> units_;
  const bool every_way_;
  const size_t most_states_;
  Graph& graph_;
  uint32_t skipping_ = 0;  // the last node of that track
  bool runs_on_ = false;   // of the unit in hand
};

}  // namespace

void build_graph(const GraphSources& sources, const Departures& costs,
                 std::span<const uint32_t> units, size_t most_states, Graph& graph) {
  if (Builder(sources, costs, units, true, most_states, graph).build()) return;
  Builder(sources, costs, units, false, most_states, graph).build();
}

}  // namespace verbeam::align

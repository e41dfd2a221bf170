// Decides whether words are a reading of a text, by following only the readings that fit so far.

#include <algorithm>
#include <optional>
#include <utility>

#include "base/interrupt.h"
#include "base/utf8.h"
#include "text/readings/normalizer.h"

namespace verbeam::text {
namespace {

// What was said.
struct SpokenText {
  std::string words;                           // In lower case, each followed by a space.
  std::vector<size_t> pauses;                  // Where in `words` a mark stood.
  std::vector<std::pair<size_t, Span>> units;  // The words that are units by their case: "MW".

  bool has_other_unit(const Span& span, size_t begin, size_t end) const {
    auto unit = std::ranges::lower_bound(units, begin, {}, &std::pair<size_t, Span>::first);
    for (; unit != units.end() && unit->first < end; ++unit) {
      if (units_differ(span, unit->second)) return true;
    }
    return false;
  }
};

SpokenText speech_of(const Normalizer& normalizer, std::string_view text) {
  SpokenText speech;
  speech.words.reserve(text.size() + 1);
  // A recogniser's words are nearly always in this form already.
  char previous = ' ';
  const bool ready = std::ranges::all_of(text, [&](char c) {
    const bool after_letter = std::exchange(previous, c) != ' ';
    return is_ascii_lower(c) || (c == ' ' && after_letter);
  });
  if (ready && previous != ' ') {
    speech.words.append(text) += ' ';
    return speech;
  }
  const Tokens tokens(text);
  std::optional<SpanGraph> graph;
  if (!tokens.caseless()) graph = normalizer.scan(tokens, SpanFinder::kEveryWay);
  for (int i = 0; i < tokens.size(); ++i) {
    if (tokens[i].pause()) speech.pauses.push_back(speech.words.size());
    if (tokens[i].type == Token::kPunctuation) continue;
    for (const Span& span : graph ? graph->spans_at(i) : std::span<const Span>()) {
      if (span.unit) speech.units.emplace_back(speech.words.size(), span);
    }
    speech.words.append(tokens[i].folded) += ' ';
  }
  return speech;
}

// Finds a text's spans as they are asked for. A list of numbers has far more readings than tokens,
// so it holds only those within one usual span.
class SpanWalk {
 public:
  SpanWalk(const Normalizer& normalizer, const Tokens& tokens)
      : finder_(normalizer.finder(tokens, SpanFinder::kFragment)), reached_(tokens.size() + 1) {
    reached_[0] = true;
  }

  // Of a token that some span ends at. Valid until a later one is asked for.
  std::span<const Span> spans_at(int token) {
    for (; next_ <= token; ++next_) {
      if (!reached_[next_]) continue;
      pacer_.count();
      const bool is_usual = next_ >= usual_end_;
      if (is_usual) arena_.clear();
      spans_.clear();
      finder_->find(next_, spans_);
      for (const Span& span : spans_) reached_[span.end] = true;
      if (is_usual) usual_end_ = std::ranges::find_if(spans_, &Span::usual)->end;
    }
    return spans_;
  }

 private:
  Arena arena_;
  Arena::Use use_{arena_};
  std::unique_ptr<SpanFinder> finder_;
  std::vector<bool> reached_;
  std::vector<Span> spans_;
  int next_ = 0, usual_end_ = 0;
  InterruptPacer pacer_;
};

class Matcher {
 public:
  explicit Matcher(std::string_view spoken) : spoken_(spoken) { ends_.reserve(32); }

  // Each place where a reading that starts at `at` can end. Valid until the next call.
  const std::vector<size_t>& ends(Reading reading, size_t at) {
    ends_.clear();
    push_ends(*reading.node(), at);
    return ends_;
  }

 private:
  void push_ends(const Node& node, size_t at) {
    if (!node.left) {
      push_leaf_end(node, at);
    } else if (node.type == Node::kSequence) {
      const size_t first = ends_.size();
      push_ends(*node.left, at);
      if (ends_.size() > first + 1) {
        std::sort(ends_.begin() + first, ends_.end());
        ends_.erase(std::unique(ends_.begin() + first, ends_.end()), ends_.end());
      }
      const size_t last = ends_.size();
      for (size_t i = first; i < last; ++i) push_ends(*node.right, ends_[i]);
      ends_.erase(ends_.begin() + first, ends_.begin() + last);
    } else {
      push_ends(*node.left, at);
      if (node.right) push_ends(*node.right, at);
    }
  }

  void push_leaf_end(const Node& node, size_t at) {
    if (node.text.empty()) return ends_.push_back(at);
    size_t breaks = 0;
    for (size_t i = 0; i < node.text.size(); ++i) {
      if (at >= spoken_.size()) return;
      if (i && node.type != Node::kWords && spoken_[at] == ' ') ++at, ++breaks;
      if (at >= spoken_.size() || spoken_[at++] != ascii_lower(node.text[i])) return;
    }
    if (node.type == Node::kPlain && breaks && breaks + 1 != utf8::count_characters(node.text))
      return;
    if (at < spoken_.size() && spoken_[at] == ' ') ends_.push_back(at + 1);
  }

  std::string_view spoken_;
  std::vector<size_t> ends_;
};

}  // namespace

bool Normalizer::is_reading(std::string_view written, std::string_view spoken) const {
  Arena arena;
  const Arena::Use use(arena);
  const Tokens tokens(written);
  const SpokenText speech = speech_of(*this, spoken);
  SpanWalk walk(*this, tokens);
  Matcher matcher(speech.words);
  const auto splits = [&](const Token& neighbour, size_t at, bool numeral) {
    return !neighbour.pause() && splits_a_number(speech.words, at, numeral) &&
           !std::ranges::binary_search(speech.pauses, at);
  };

  // A heap of (token, place in the words), so that each state comes up after all that lead to it.
  using State = std::pair<int, size_t>;
  std::vector<State> open;
  open.reserve(16);
  open.emplace_back(0, 0);
  for (State last{-1, 0}; !open.empty();) {
    std::ranges::pop_heap(open, std::greater());
    const State state = open.back();
    open.pop_back();
    if (state == std::exchange(last, state)) continue;
    const auto [token, at] = state;
    if (token == tokens.size()) {
      if (at == speech.words.size()) return true;
      continue;
    }
    for (const Span& span : walk.spans_at(token)) {
      if (span.numeric && splits(tokens[token - 1], at, true)) continue;
      for (const size_t end : matcher.ends(span.reading, at)) {
        if (span.numeric && splits(tokens[span.end], end, false)) continue;
        if (speech.has_other_unit(span, at, end)) continue;
        open.emplace_back(span.end, end);
        std::ranges::push_heap(open, std::greater());
      }
    }
  }
  return false;
}

}  // namespace verbeam::text

// Decides whether words are a reading of a text, by following only the readings that fit so far.

#include <algorithm>
#include <utility>

#include "text/en/readings/normalizer.h"
#include "text/en/readings/numbers.h"

namespace verbeam::text {
namespace {

// The words of a text in lower case, each followed by a space.
std::string words_of(std::string_view text) {
  std::string words;
  words.reserve(text.size() + 1);
  // A recogniser's words are nearly always in this form already.
  char previous = ' ';
  const bool ready = std::ranges::all_of(text, [&](char c) {
    const bool after_letter = std::exchange(previous, c) != ' ';
    return (c >= 'a' && c <= 'z') || (c == ' ' && after_letter);
  });
  if (ready && previous != ' ') return std::move(words.append(text) += ' ');
  const Tokens tokens(text);
  for (int i = 0; i < tokens.size(); ++i) {
    if (tokens[i].type != Token::kPunctuation) words.append(tokens[i].folded) += ' ';
  }
  return words;
}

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
    if (node.type == Node::kPlain && breaks && breaks + 1 != count_characters(node.text)) return;
    if (at < spoken_.size() && spoken_[at] == ' ') ends_.push_back(at + 1);
  }

  std::string_view spoken_;
  std::vector<size_t> ends_;
};

bool pause(const Token& token) { return token.one_of(",.;!?()\n"); }

}  // namespace

bool Normalizer::is_reading(std::string_view written, std::string_view spoken) const {
  Arena arena;
  const Arena::Use use(arena);
  const Tokens tokens(written);
  const Scanner scanner(tables_, tokens, Scanner::kFragment);
  const std::string words = words_of(spoken);
  Matcher matcher(words);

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
      if (at == words.size()) return true;
      continue;
    }
    for (const Span& span : scanner.spans_at(token)) {
      if (span.numeric && !pause(tokens[token - 1]) && splits_a_number(words, at)) continue;
      for (const size_t end : matcher.ends(span.reading, at)) {
        if (span.numeric && !pause(tokens[span.end]) && splits_a_number(words, end)) continue;
        open.emplace_back(span.end, end);
        std::ranges::push_heap(open, std::greater());
      }
    }
  }
  return false;
}

}  // namespace verbeam::text

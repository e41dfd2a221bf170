#include "text/scoring/word_graph.h"

#include <algorithm>
#include <string>

namespace verbeam::text {
namespace {

std::string_view lower_case(std::string_view word) {
  if (std::ranges::none_of(word, is_ascii_upper)) return word;
  return Arena::keep(ascii_lowered(std::string(word)));
}

void append_usual(std::vector<SpokenWord>& words, const Node& node, SpokenWord model) {
  if (node.type == Node::kValued && !model.value.type) model.value = node.value();
  for_each_word(node.text, [&](std::string_view word) {
    words.push_back({lower_case(word), model.span, model.value});
  });
  if (node.left) append_usual(words, *node.left, model);
  if (node.type == Node::kSequence) append_usual(words, *node.right, model);
}

void unite(std::vector<int>& into, const std::vector<int>& others) {
  for (const int vertex : others) {
    if (std::ranges::find(into, vertex) == into.end()) into.push_back(vertex);
  }
}

}  // namespace

void append_usual_words(std::vector<SpokenWord>& words, const Span& span) {
  append_usual(words, *span.reading.node(), {"", &span});
}

WordGraph::WordGraph(const SpanGraph& spans, int begin, int end, std::span<const SpokenWord> other)
    : other_(other), vertices_(1) {
  std::vector<Frontier> reached(end - begin + 1);
  reached[0] = {0};
  for (int token = begin; token < end; ++token) {
    for (const Span& span : spans.spans_at(token)) {
      const bool unusual = &span != &spans.written_choice(token);
      unite(reached[span.end - begin],
            add(*span.reading.node(), reached[token - begin], {"", &span}, unusual));
    }
  }
  ends_ = std::move(reached.back());
}

WordGraph::Frontier WordGraph::add(const Node& node, Frontier from, SpokenWord model,
                                   bool unusual) {
  switch (node.type) {
    case Node::kWords:
      for_each_word(node.text, [&](std::string_view word) {
        model.text = lower_case(word);
        from.assign(1, add_word(from, model, unusual));
      });
      return from;
    case Node::kPlain:
    case Node::kLetters: {
      model.text = node.text;
      Frontier to{add_word(from, model, unusual)};
      add_pieces(node, from, model, to);
      return to;
    }
    case Node::kSequence:
      return add(*node.right, add(*node.left, std::move(from), model, unusual), model, unusual);
    case Node::kChoice: {
      Frontier to = add(*node.left, from, model, unusual);
      unite(to, add(*node.right, std::move(from), model, true));
      return to;
    }
    case Node::kValued:
      if (!model.value.type) model.value = node.value();
      break;
    case Node::kRare:
      break;
  }
  return add(*node.left, std::move(from), model, unusual);
}

int WordGraph::add_word(const Frontier& from, const SpokenWord& word, bool unusual) {
  vertices_.push_back(
      {word, unusual, static_cast<int>(predecessors_.size()), static_cast<int>(from.size())});
  predecessors_.insert(predecessors_.end(), from.begin(), from.end());
  return size() - 1;
}

// Adds the first run of the other text's words that makes up this word: "f b i" for "fbi".
void WordGraph::add_pieces(const Node& node, const Frontier& from, SpokenWord model, Frontier& to) {
  for (size_t first = 0; first + 1 < other_.size(); ++first) {
    std::string_view rest = node.text;
    size_t last = first;
    for (; last < other_.size() && !rest.empty(); ++last) {
      const std::string_view piece = other_[last].text;
      if ((node.type == Node::kPlain && piece.size() > 1) || !rest.starts_with(piece)) break;
      rest.remove_prefix(piece.size());
    }
    if (!rest.empty() || last < first + 2) continue;
    Frontier chain = from;
    for (const SpokenWord& piece : other_.subspan(first, last - first)) {
      model.text = piece.text;
      chain.assign(1, add_word(chain, model, true));
    }
    return unite(to, chain);
  }
}

}  // namespace verbeam::text

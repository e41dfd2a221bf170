#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "text/readings/spans.h"

namespace verbeam::text {

// A word of some reading, in lower case.
struct SpokenWord {
  std::string_view text;
  const Span* span = nullptr;
  Value value = {};  // What it helps to say.
};

// Adds the words of a span's usual reading.
void append_usual_words(std::vector<SpokenWord>& words, const Span& span);

// Every reading of a stretch of text, as a graph of words in which each follows its predecessors.
class WordGraph {
 public:
  struct Vertex {
    SpokenWord word;
    bool unusual;
    int first_predecessor, predecessor_count;
  };

  // Tokens [begin, end), where no span crosses either end. A word is spelled or broken only in the
  // ways that `other` has it.
  WordGraph(const SpanGraph& spans, int begin, int end, std::span<const SpokenWord> other);

  // Vertex 0 is the start, and has no word.
  int size() const { return static_cast<int>(vertices_.size()); }
  const Vertex& operator[](int vertex) const { return vertices_[vertex]; }
  std::span<const int> predecessors(int vertex) const {
    const Vertex& found = vertices_[vertex];
    return std::span(predecessors_).subspan(found.first_predecessor, found.predecessor_count);
  }
  // The vertices at which a whole reading may end.
  std::span<const int> ends() const { return ends_; }

 private:
  using Frontier = std::vector<int>;

  Frontier add(const Node& node, Frontier from, SpokenWord model, bool unusual);
  int add_word(const Frontier& from, const SpokenWord& word, bool unusual);
  void add_pieces(const Node& node, const Frontier& from, SpokenWord model, Frontier& to);

  std::span<const SpokenWord> other_;
  std::vector<Vertex> vertices_;
  std::vector<int> predecessors_;
  Frontier ends_;
};

}  // namespace verbeam::text

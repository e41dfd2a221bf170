#include "lm/ngram_tree.h"

#include <charconv>

#include "lm/model_builder.h"

namespace verbeam {
namespace {

// Calls visit(words, index) for each n-gram, in the level's order.
template <class Visit>
void for_each_ngram(const NgramTree& tree, size_t n, Visit visit) {
  std::vector<WordId> words(n);
  std::vector<uint32_t> path(n);
  const NgramTree::Level& level = tree.levels[n - 1];
  for (uint32_t index = 0; index < level.size(); ++index) {
    path.back() = index;
    words.back() = level.words[index];
    for (size_t depth = n - 1; depth-- > 0;) {
      const NgramTree::Level& above = tree.levels[depth];
      while (above.first_child[path[depth] + 1] <= path[depth + 1]) ++path[depth];
      words[depth] = above.words[path[depth]];
    }
    visit(std::span<const WordId>(words), index);
  }
}

void append_number(std::string& text, float number) {
  char digits[64];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

}  // namespace

std::vector<uint64_t> NgramTree::counts() const {
  std::vector<uint64_t> result;
  for (const Level& level : levels) result.push_back(level.size());
  return result;
}

ModelData NgramTree::to_model() const {
  ModelBuilder builder(vocabulary, levels[0].weights, counts());
  for (size_t n = 2; n <= levels.size(); ++n) {
    const Level& level = levels[n - 1];
    for_each_ngram(*this, n, [&](std::span<const WordId> ngram, uint32_t index) {
      Weights weights = level.weights[index];
      if (weights.backoff == 0) weights.backoff = level.child_count(index) > 0 ? 0.0f : -0.0f;
      builder.add(key_of(ngram), weights);
    });
    builder.end_order();
  }
  return std::move(builder).finish();
}

void NgramTree::write_arpa(const ByteSink& sink) const {
  constexpr size_t kBlockBytes = 1 << 20;
  const WordList words = vocabulary.words();
  std::string text = "\\data\\\n";
  for (size_t n = 1; n <= levels.size(); ++n) {
    text += concatenate("ngram ", n, "=", levels[n - 1].size(), "\n");
  }
  for (size_t n = 1; n <= levels.size(); ++n) {
    text += concatenate("\n\\", n, "-grams:\n");
    for_each_ngram(*this, n, [&](std::span<const WordId> ngram, uint32_t index) {
      const Weights weights = levels[n - 1].weights[index];
      append_number(text, weights.probability);
      for (size_t i = 0; i < n; ++i) (text += i == 0 ? '\t' : ' ') += words[ngram[i]];
      if (n < levels.size()) append_number(text += '\t', weights.backoff);
      text += '\n';
      if (text.size() >= kBlockBytes) {
        sink(text);
        text.clear();
      }
    });
  }
  sink(text += "\n\\end\\\n");
}

}  // namespace verbeam

#include "lm/arpa_writer.h"

#include <algorithm>
#include <charconv>

#include "base/text_file.h"
#include "lm/fields.h"

namespace verbeam {

namespace {

void append_number(std::string& text, float number) {
  char digits[64];
  text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

}  // namespace

void write_arpa(const NgramTree& tree, const ByteSink& sink) {
  constexpr size_t kBlockBytes = 1 << 20;
  const WordList words = tree.vocabulary.words();
  // A binary model's words may be any bytes.
  for (WordId id = 0; id < tree.vocabulary.size(); ++id) {
    if (words[id].empty() || std::ranges::any_of(words[id], is_separator)) {
      reject("an ARPA file cannot hold the word ", in_quotes(words[id]), "; write a .vlm");
    }
  }
  const auto& levels = tree.levels;
  std::string text = "\\data\\\n";
  for (size_t n = 1; n <= levels.size(); ++n) {
    text += concatenate("ngram ", n, "=", levels[n - 1].size(), "\n");
  }
  for (size_t n = 1; n <= levels.size(); ++n) {
    text += concatenate("\n\\", n, "-grams:\n");
    for_each_ngram(tree, n, [&](std::span<const WordId> ngram, uint32_t index) {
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

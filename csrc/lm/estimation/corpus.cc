#include "lm/estimation/corpus.h"

#include <algorithm>
#include <numeric>

#include "lm/fields.h"

namespace verbeam {

Corpus::Corpus() {
  vocabulary.add(kBeginText);
  vocabulary.add(kEndText);
}

void Corpus::add(std::string_view line) {
  if (line.find('\0') != line.npos) reject("the text holds a zero byte; is it UTF-8?");
  bool in_sentence = false;
  for (std::string_view word; !(word = take_word(line)).empty();) {
    if (word.size() > kMaxWordBytes) {
      reject("a word has ", word.size(), " bytes; the limit is ", kMaxWordBytes);
    }
    const WordId id = vocabulary.add(word);
    const bool is_break = id == kBegin || id == kEnd;
    if (in_sentence == is_break) tokens.push_back(is_break ? kEnd : kBegin);
    in_sentence = !is_break;
    if (!is_break) tokens.push_back(id);
  }
  if (in_sentence) tokens.push_back(kEnd);
  if (tokens.size() > kMaxTokens) {
    reject("the text has more than ", kMaxTokens, " words and sentence marks, which is the limit; ",
           "KenLM's lmplz builds larger models on disk");
  }
}

void Corpus::sort_words() {
  const WordList words = vocabulary.words();
  std::vector<uint32_t> counts(words.size());
  for (const WordId id : tokens) ++counts[id];
  std::vector<WordId> ranked(words.size()), new_ids(words.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::sort(ranked.begin() + kFirstWord, ranked.end(), [&](WordId a, WordId b) {
    return counts[a] != counts[b] ? counts[a] > counts[b] : words[a] < words[b];
  });
  Vocabulary sorted;
  for (const WordId id : ranked) new_ids[id] = sorted.add(words[id]);
  for (WordId& id : tokens) id = new_ids[id];
  vocabulary = std::move(sorted);
}

}  // namespace verbeam

#include "lm/language_model.h"

#include <algorithm>

#include "base/trie.h"
#include "lm/compiled_file.h"
#include "lm/fields.h"

namespace verbeam {

WordId LanguageModel::find(std::string_view word) const {
  if (word == kBeginText) return view_.begin_word;
  if (word == kEndText) return view_.end_word;
  const NodeId node = find_node(trie(), word);
  if (node == kNoNode || data_.trie[node].value == kNoValue) return kUnknownWord;
  return data_.trie[node].value;
}

std::vector<WordId> LanguageModel::commonest(size_t count) const {
  std::vector<WordId> ids;
  ids.reserve(view_.word_count);
  for (WordId id = 0; id < view_.word_count; ++id) {
    if (!is_marker(id)) ids.push_back(id);
  }
  count = std::min(count, ids.size());
  // Ties go by spelling, because ids differ between the formats of one model.
  std::partial_sort(ids.begin(), ids.begin() + count, ids.end(), [&](WordId a, WordId b) {
    const float first = view_.unigrams[a].probability, second = view_.unigrams[b].probability;
    return first != second ? first > second : word(a) < word(b);
  });
  ids.resize(count);
  return ids;
}

double LanguageModel::score(std::string_view sentence, bool begins, bool ends) const {
  std::vector<WordId> history{view_.begin_word};
  uint32_t context_length = begins ? view_.begin_context().length : 0;
  double total = 0;
  const auto append = [&](WordId id) {
    const WordScore step = view_.score(WordsBefore{&history.back() + 1}, context_length, id);
    total += step.log10;
    context_length = step.next.length;
    history.push_back(id);
  };
  for (std::string_view field; !(field = take_field(sentence)).empty();) append(find(field));
  if (ends) append(view_.end_word);
  return total;
}

size_t LanguageModel::memory_bytes() const {
  return data_.unigrams.size_bytes() + data_.cells.size_bytes() + data_.trie.size_bytes() +
         data_.words.starts.size_bytes() + data_.words.text.size();
}

void LanguageModel::save(const ByteSink& sink) const { write_compiled(data_, sink); }

}  // namespace verbeam

#include "lexicon/spellings.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/fields.h"

namespace verbeam {
namespace {

constexpr size_t kFaultsKept = 5;

void split_fields(std::string_view line, std::vector<std::string_view>& fields) {
  fields.clear();
  for (size_t begin = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] != ' ' && line[at] != '\t') continue;
    if (at > begin) fields.push_back(line.substr(begin, at - begin));
    begin = at + 1;
  }
}

// "go,g" is a word and its first symbol, where "1,000" is a word.
bool joins_cells(std::string_view field) {
  const size_t comma = field.find_last_of(",;");
  return comma != field.npos && comma > 0 && comma + 1 < field.size() &&
         field.find_first_of("0123456789", comma) == field.npos;
}

}  // namespace

Spellings::Spellings(const std::vector<std::pair<std::string, uint32_t>>& symbol_ids) {
  symbols_.reserve(symbol_ids.size());  // the keys point into it
  for (const auto& [symbol, id] : symbol_ids) ids_[symbols_.emplace_back(symbol)] = id;
}

void Spellings::add(std::string_view word, std::span<const std::string_view> symbols) {
  if (word.empty() || word.find('\n') != word.npos) reject("a word is empty or holds a line end");
  if (symbols.empty()) {
    reject("'", word, "' has no spelling; write the word and then its tokens, or make the file ",
           "with `verbeam lexicon`");
  }
  for (const std::string_view symbol : symbols) {
    const auto found = ids_.find(symbol);
    if (found == ids_.end()) {
      if (++left_out_ <= kFaultsKept) faults_.emplace_back(word, symbol);
      tokens_.resize(ends_.empty() ? 0 : ends_.back());
      return;
    }
    tokens_.push_back(found->second);
  }
  words_.append(word) += '\n';
  ends_.push_back(tokens_.size());
}

void Spellings::parse(std::string_view text) {
  std::vector<std::string_view> fields;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = pop_field(text, '\n');
    split_fields(line, fields);
    if (fields.empty()) continue;
    try {
      if (line.find('\t') == line.npos && joins_cells(fields[0])) {
        reject("'", fields[0], "' looks like two cells of a CSV file; put a tab between the word ",
               "and its tokens");
      }
      add(fields[0], std::span(fields).subspan(1));
    } catch (const std::invalid_argument& error) {
      reject("line ", number, ": ", error.what());
    }
  }
}

std::span<const uint32_t> Spellings::tokens(size_t index) const {
  const size_t end = ends_.at(index), begin = index ? ends_[index - 1] : 0;
  return std::span(tokens_).subspan(begin, end - begin);
}

std::vector<uint32_t> Spellings::used_tokens() const {
  std::vector<uint32_t> used;
  std::vector<char> seen;
  for (const uint32_t token : tokens_) {
    if (token >= seen.size()) seen.resize(token + 1);
    if (!std::exchange(seen[token], true)) used.push_back(token);
  }
  return used;
}

std::vector<WordSpec> Spellings::specs(const LexiconSpec& lexicon, std::string_view lower,
                                       std::string_view upper) const {
  std::vector<WordSpec> specs(size());
  std::string_view words = words_;
  for (size_t index = 0; index < size(); ++index) {
    WordSpec& spec = specs[index];
    const std::string_view forms[] = {pop_field(words, '\n'), pop_field(lower, '\n'),
                                      pop_field(upper, '\n')};
    spec.text = forms[0];
    for (const std::string_view form : forms) {
      if (lexicon.lm && spec.lm_word == kUnknownWord) spec.lm_word = lexicon.lm->find(form);
    }
    bool parted = false;
    for (const uint32_t id : tokens(index)) {
      const TokenSpec& token = lexicon.tokens.at(id);
      parted |= token.starts_word;
      if (token.key.empty()) continue;
      if (std::exchange(parted, false) && !spec.spelling.empty()) spec.spelling += ' ';
      spec.spelling += token.key;
    }
  }
  return specs;
}

}  // namespace verbeam

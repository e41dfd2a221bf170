#include "lexicon/spellings.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/fields.h"
#include "base/interrupt.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"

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

// CMUdict lists a word's second pronunciation as "word(2)".
std::string_view without_variant(std::string_view word) {
  const size_t open = word.rfind('(');
  const bool numbered = open != word.npos && open > 0 && open + 2 < word.size() &&
                        word.find_first_not_of("0123456789", open + 1) == word.size() - 1 &&
                        word.back() == ')';
  return numbered ? word.substr(0, open) : word;
}

}  // namespace

Spellings::Spellings(std::string name, const TokenSet& token_set,
                     const std::vector<std::pair<std::string, uint32_t>>& aliases)
    : name_(std::move(name)) {
  // Later symbols win, so exact names do over those in another letter case.
  const auto define = [this](std::string_view symbol, uint32_t id) {
    const auto known = ids_.find(symbol);
    (known == ids_.end() ? ids_[symbols_.emplace_back(symbol)] : known->second) = id;
  };
  const auto define_names = [&](auto... forms) {
    for (uint32_t id = 0; id < token_set.size(); ++id) {
      if (id != token_set.blank) (define(forms(token_set.names[id]), id), ...);
    }
  };
  define_names(unicode::lower, unicode::upper);
  if (token_set.separator) {
    // A file cannot hold a space as a symbol.
    for (const std::string_view symbol : kSeparators) define(symbol, *token_set.separator);
  }
  for (const auto& [symbol, id] : aliases) {
    if (id >= token_set.size()) reject("the alias ", in_quotes(symbol), " names no token");
    define(symbol, id);
  }
  define_names(std::identity());
}

void Spellings::add(std::string_view word, std::span<const std::string_view> symbols) {
  try {
    append(word, symbols);
  } catch (const std::invalid_argument& error) {
    reject(name_, ", ", error.what());
  }
}

void Spellings::append(std::string_view word, std::span<const std::string_view> symbols) {
  if (word.empty() || word.find('\n') != word.npos) reject("a word is empty or holds a line end");
  if (symbols.empty()) {
    reject(in_quotes(word), " has no spelling; write the word and then its tokens, or make the ",
           "file with `verbeam lexicon`");
  }
  bool decomposed = false;  // the row has its accents apart, and the tokens do not
  for (const std::string_view symbol : symbols) {
    auto found = ids_.find(symbol);
    if (found == ids_.end()) {
      found = ids_.find(unicode::composed(symbol));
      decomposed = true;
    }
    if (found == ids_.end()) {
      if (++left_out_ <= kFaultsKept) {
        faults_ += concatenate(faults_.empty() ? "" : "; ", in_quotes(word), " has the symbol ",
                               in_quotes(symbol), ", which is not a token");
      }
      tokens_.resize(begin_of(size()).tokens);
      return;
    }
    tokens_.push_back(found->second);
  }
  words_ += decomposed ? unicode::composed(word) : word;
  ends_.push_back({words_.size(), tokens_.size()});
}

void Spellings::parse(std::string_view text) {
  std::vector<std::string_view> fields;
  const bool comments = !ids_.contains("#");
  InterruptPacer pacer;
  for (size_t number = 1; !text.empty(); ++number) {
    pacer.count();
    const std::string_view line = utf8::without_byte_order_mark(pop_field(text, '\n'));
    split_fields(line, fields);
    if (fields.empty() || fields[0].starts_with(";;;")) continue;
    // CMUdict's other kind of comment. After a tab, "#" can only be a symbol.
    if (comments && line.find('\t') == line.npos) {
      const auto spelled = fields.begin() + std::min<size_t>(2, fields.size());
      fields.erase(std::find(spelled, fields.end(), "#"), fields.end());
    }
    try {
      if (line.find('\t') == line.npos && joins_cells(fields[0])) {
        reject(in_quotes(fields[0]),
               " looks like two cells of a CSV file; put a tab between the word ",
               "and its tokens");
      }
      append(without_variant(fields[0]), std::span(fields).subspan(1));
    } catch (const std::invalid_argument& error) {
      reject(name_, ", line ", number, ": ", error.what());
    }
  }
}

std::string Spellings::check() const {
  if (!size()) {
    reject(name_, " has no word that the tokens can spell: ", left_out_ ? faults_ : "it is empty");
  }
  return left_out_ ? concatenate(name_, ": left out ", left_out_, " of the spellings: ", faults_)
                   : "";
}

std::string_view Spellings::word(size_t index) const {
  const size_t end = ends_.at(index).word;
  return std::string_view(words_).substr(0, end).substr(begin_of(index).word);
}

std::span<const uint32_t> Spellings::tokens(size_t index) const {
  const size_t end = ends_.at(index).tokens;
  return std::span(tokens_).first(end).subspan(begin_of(index).tokens);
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

}  // namespace verbeam

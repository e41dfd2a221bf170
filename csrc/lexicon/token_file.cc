#include "lexicon/token_file.h"

#include <algorithm>
#include <iomanip>

#include "base/error.h"
#include "base/fields.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "lexicon/token_set.h"

namespace verbeam {
namespace {

using Lines = std::vector<std::string_view>;
using Numbered = std::pair<std::string, double>;

constexpr std::string_view kGaps = " \t";

// Other white space may be a token.
std::string_view without_gaps(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(kGaps) + 1);
  return text.substr(std::min(text.size(), text.find_first_not_of(kGaps)));
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

std::optional<Numbered> as_numbered(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(kGaps) + 1);
  const size_t gap = line.find_last_of(kGaps);
  if (gap == line.npos || gap == 0) return {};
  const std::string_view field = line.substr(gap + 1);
  const std::optional<double> number = number_in(field);
  if (!number || !is_digits(field.substr(field.starts_with('-'), 1))) return {};
  std::string_view token = without_gaps(line.substr(0, gap));
  if (token.empty()) token = line.substr(gap - 1, 1);
  const Lines words = unicode::words_in(token);
  if (!words.empty() && words.front() != token) return {};
  return Numbered(token, *number);
}

// Whether the numbers are a fairseq dictionary's counts, which fall, and no ids from 0 or 1.
bool are_counts(const std::vector<Numbered>& numbered) {
  return numbered.size() > 1 && numbered.back().second > 0 &&
         numbered.front().second != static_cast<double>(numbered.size()) &&
         std::ranges::is_sorted(numbered, std::greater(), &Numbered::second);
}

// Empty unless every line has a number.
std::vector<std::string> numbered_tokens(const Lines& lines, bool blank_given) {
  std::vector<Numbered> numbered;
  for (const std::string_view line : lines) {
    if (unicode::trimmed(line).empty()) continue;
    std::optional<Numbered> pair = as_numbered(line);
    if (!pair) return {};
    numbered.push_back(std::move(*pair));
  }
  if (std::ranges::all_of(numbered, [](const Numbered& pair) { return pair.second <= 0; })) {
    // These are SentencePiece's scores.
    for (size_t index = 0; index < numbered.size(); ++index) numbered[index].second = index;
    return in_id_order(std::move(numbered));
  }
  if (are_counts(numbered)) {
    // fairseq puts four specials before the file's tokens, and trains with the first as the blank.
    std::vector<std::string> tokens{blank_given ? "<s>" : "<blank>", "<pad>", "</s>", "<unk>"};
    for (Numbered& pair : numbered) tokens.push_back(std::move(pair.first));
    return tokens;
  }
  std::vector<std::string> tokens = in_id_order(std::move(numbered));
  // k2 lists its graph's symbols after the model's.
  while (tokens.size() > 1 && tokens.back().starts_with('#') &&
         is_digits(tokens.back().substr(1))) {
    tokens.pop_back();
  }
  return tokens;
}

// Whether a space before a piece is its mark, as where ▁ was replaced. A few are slips, and a
// space before every one is indentation.
bool marks_with_spaces(const Lines& lines) {
  size_t marked = 0, bare = 0;
  for (const std::string_view line : lines) {
    const std::string_view token = without_gaps(line);
    if (token.starts_with("▁") || token.starts_with("Ġ")) return false;
    const bool piece = utf8::decode(token).size() > 1 && !token.starts_with('<');
    marked += piece && line[0] == ' ' && token.data() == line.data() + 1;
    bare += !token.empty() && token.data() == line.data();
  }
  return marked > 1 && bare > 1 && 50 * marked > bare;
}

// A row lost by mistake shows as a wrong number of columns, unless it was the blank.
std::vector<std::string> plain_tokens(const Lines& lines, bool blank_given) {
  Lines written;
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string_view token = without_gaps(lines[index]);
    if (token.find_first_of(kGaps) != token.npos) {
      reject("line ", index + 1, " holds more than one token: ", in_quotes(lines[index]));
    }
    if (!token.empty()) written.push_back(token);
  }
  const bool spaces_mark = marks_with_spaces(lines);
  const bool space_is_token = spaces_mark || (std::ranges::none_of(written, is_separator_name) &&
                                              find_scheme(written) == Scheme::kCharacters);
  const bool blank_known = blank_given || std::ranges::any_of(written, is_blank_name);
  std::vector<std::string> tokens;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (const std::string_view token = without_gaps(lines[index]); !token.empty()) {
      tokens.push_back(concatenate(spaces_mark && lines[index][0] == ' ' ? " " : "", token));
    } else if (space_is_token && !lines[index].empty()) {
      tokens.emplace_back(" ");
    } else if (!blank_known) {
      reject("line ", index + 1, " is empty, and no token is named as the blank; write <blank> or ",
             "<space> there, or delete the line");
    }
  }
  return tokens;
}

}  // namespace

std::vector<std::string> parse_tokens(std::string_view name, std::string_view text,
                                      bool blank_given) {
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  Lines lines;
  while (!text.empty()) lines.push_back(pop_field(text, '\n'));
  try {
    if (lines.empty()) reject("it holds no tokens");
    std::vector<std::string> tokens = numbered_tokens(lines, blank_given);
    return tokens.empty() ? plain_tokens(lines, blank_given) : std::move(tokens);
  } catch (const std::invalid_argument& error) {
    reject(name, ": ", error.what());
  }
}

std::vector<std::string> in_id_order(std::vector<Numbered> ids) {
  std::ranges::stable_sort(ids, {}, &Numbered::second);
  std::vector<std::string> tokens;
  tokens.reserve(ids.size());
  for (auto& [token, id] : ids) {
    if (id != static_cast<double>(tokens.size())) {
      reject("token ids must count up from 0, but ", in_quotes(token), " has ",
             std::setprecision(15), id, " where ", tokens.size(),
             " is due; list the tokens in the order of the emissions' columns");
    }
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace verbeam

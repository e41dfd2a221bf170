#include "biasing/phrase_file.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/fields.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

enum class Ending { kOther, kWholeNumber, kWeight };

struct Row {
  std::string_view file;
  size_t number;
  std::string_view line;
  // Whether a tab or quotes show where the phrase ends.
  bool is_delimited;
  Ending ending;

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    reject(file, ", line ", number, ": ", in_quotes(line), " ", cause...);
  }
};

bool is_in_quotes(std::string_view cell) {
  return cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
}

Ending ending_of(std::string_view line) {
  const size_t gap = line.find_last_of(" :");
  if (gap == line.npos || gap == 0) return Ending::kOther;
  std::string_view last = line.substr(gap + 1);
  const bool has_sign = last.starts_with('-') || last.starts_with('+');
  last.remove_prefix(has_sign);
  if (last.empty() || last.find_first_not_of("0123456789.") != last.npos) return Ending::kOther;
  if (has_sign) return last.starts_with('.') ? Ending::kOther : Ending::kWeight;
  const auto stops = std::ranges::count(last, '.');
  if (stops == 0) return Ending::kWholeNumber;
  return stops == 1 && !last.ends_with('.') ? Ending::kWeight : Ending::kOther;
}

// Commas and semicolons that are not those of "Acme, Inc." or "10,000 Maniacs".
bool could_have_cells(std::string_view line) {
  for (size_t at = line.find_first_of(",;"); at != line.npos;) {
    const size_t end = line.find_first_of(",;", at + 1);
    const std::string_view next = line.substr(0, end).substr(at + 1), cell = unicode::trimmed(next);
    if (at == 0 || cell.empty() || (number_in(cell) && is_digit(cell.back()))) return true;
    if (next[0] != ' ' && !(is_digit(line[at - 1]) && is_digit(next[0]))) return true;
    at = end;
  }
  return false;
}

// Where lists were joined with `cat`, a byte order mark starts a row even if no line end does.
std::vector<Row> rows_of(std::string_view file, std::string_view text) {
  std::vector<Row> rows;
  for (size_t number = 1; !text.empty(); ++number) {
    for (std::string_view rest = pop_field(text, '\n'); !rest.empty();) {
      const std::string_view whole = rest.substr(0, rest.find(utf8::kByteOrderMark));
      rest.remove_prefix(std::min(rest.size(), whole.size() + utf8::kByteOrderMark.size()));
      const std::string_view line = unicode::trimmed(whole);
      if (line.empty() || line.starts_with("# ")) continue;
      const bool is_delimited = line.find('\t') != line.npos || is_in_quotes(line);
      rows.push_back(
          {file, number, line, is_delimited, is_delimited ? Ending::kOther : ending_of(line)});
      if (whole.starts_with('\t') && number_in(line.substr(0, line.find('\t')))) {
        rows.back().refuse("is a weight without a phrase");
      }
    }
  }
  return rows;
}

// Spreadsheets put quotes around a cell that holds a comma, and some around every cell.
std::string_view pop_cell(std::string_view& rest, const Row& row) {
  const std::string_view cell = unicode::trimmed(pop_field(rest, '\t'));
  if (cell.rfind('"') == 0) row.refuse("opens a quote that its cell does not close");
  if (!is_in_quotes(cell)) return cell;
  const std::string_view inner = cell.substr(1, cell.size() - 2);
  if (inner.find('"') != inner.npos) {
    row.refuse("has quotes inside quotes: write each phrase on a line of its own, as it should ",
               "come out, or give Python a file named .csv");
  }
  return unicode::trimmed(inner);
}

bool is_header(std::string_view weight, std::string_view spoken) {
  const std::string name = unicode::lower(weight);
  return (name == "weight" || name == "boost" || name == "score") &&
         (spoken.empty() || unicode::lower(spoken).starts_with("spoken"));
}

}  // namespace

std::vector<Phrase> parse_phrases(std::string_view name, std::string_view text) {
  const std::vector<Row> rows = rows_of(name, text);
  // "web 2.0" could be a phrase, or a phrase and its weight. "Boeing 747" among other names is not
  // in doubt.
  const bool all_numbered =
      rows.size() > 1 && !std::ranges::count(rows, Ending::kOther, &Row::ending);
  std::vector<Phrase> phrases;
  phrases.reserve(rows.size());
  for (const Row& row : rows) {
    const std::string_view start = row.line.substr(0, 2);
    if (start == "{" || start == "[" || start == "{\"" || start == "[\"" || start == "[{") {
      row.refuse("is JSON; write a phrase on each line");
    }
    if (!row.is_delimited && could_have_cells(row.line)) {
      row.refuse("could be a phrase or a spreadsheet's row: part cells with tabs, give Python a ",
                 "file named .csv, or add a tab and 1 if it is all one phrase");
    }
    if (row.ending == Ending::kWeight || all_numbered) {
      row.refuse("ends in a number; put a tab before a weight, or add a tab and 1 if the number ",
                 "belongs to the phrase");
    }
    std::string_view rest = row.line;
    const std::string_view written = pop_cell(rest, row), given_weight = pop_cell(rest, row),
                           spoken = pop_cell(rest, row);
    if (&row == rows.data() && rest.empty() && is_header(given_weight, spoken)) continue;
    const std::optional<double> weight = given_weight.empty() ? 1 : number_in(given_weight);
    if (!weight) {
      row.refuse("has ", in_quotes(given_weight), " in its second cell, where a weight such as ",
                 "1.5 is due");
    }
    if (!rest.empty()) row.refuse("has more cells than a phrase, a weight and a spoken form");
    phrases.push_back({written, *weight, spoken});
  }
  return phrases;
}

}  // namespace verbeam

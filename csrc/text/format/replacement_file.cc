// A file of replacements is a JSON object, or has a row for each: the spoken phrase, a separator,
// and the spelling. A spoken phrase holds no punctuation, so the first separator is the row's.

#include <algorithm>

#include "base/error.h"
#include "base/fields.h"
#include "base/json.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "text/format/replacements.h"

namespace verbeam::formatting {
namespace {

// Where two start at one place, the earlier of these counts.
constexpr std::string_view kSeparators[] = {"=>", "->", "→", "=", ": ", ",", ";", "|"};

class Row {
 public:
  Row(std::string_view file, size_t number, std::string_view line)
      : file_(file), number_(number), line_(line), rest_(line) {}

  struct Cells {
    std::string first, second;  // both are empty for a spreadsheet's empty row
    bool has_more = false;
  };

  Cells cells() {
    const std::string_view separator = find_separator();
    // After an arrow or the like, all is the spelling.
    const bool has_columns = separator == "\t" || separator == "," || separator == ";";
    Cells cells{pop_cell(separator), pop_cell(has_columns ? separator : "\n")};
    while (!rest_.empty()) cells.has_more |= !pop_cell(separator).empty();
    return cells;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    reject(file_, ", line ", number_, ": ", in_quotes(line_), " ", cause);
  }

 private:
  std::string_view find_separator() const {
    const std::string_view line = unicode::trimmed(line_);
    if (line.find('\t') != line.npos) return "\t";
    const size_t from = line.starts_with('"') ? line.find('"', 1) : 0;
    const auto place = [&](std::string_view separator) { return line.find(separator, from); };
    const std::string_view first = std::ranges::min(kSeparators, {}, place);
    // Columns may be lined up with spaces, and so may what stands around another separator.
    const size_t spaces = place("  ");
    if (spaces < place(first) && line.find_first_not_of(' ', spaces) != place(first)) return "  ";
    if (place(first) != line.npos) return first;
    refuse("needs a tab, a comma or => between the spoken phrase and its spelling");
  }

  std::string pop_cell(std::string_view separator) {
    // Several tabs may line up a column.
    rest_ = unicode::trimmed(rest_);
    std::string cell;
    const bool quoted = rest_.starts_with('"');
    for (bool open = quoted; open; open = rest_.starts_with('"')) {
      const size_t end = rest_.find('"', 1);
      if (end == rest_.npos) refuse("opens a quote that it does not close");
      cell.append(rest_, 1, end - 1);
      rest_.remove_prefix(end + 1);
      if (rest_.starts_with('"')) cell += '"';
    }
    const size_t end = std::min(rest_.find(separator), rest_.size());
    const std::string_view plain = unicode::trimmed(rest_.substr(0, end));
    if (quoted && !plain.empty()) refuse("has text after a cell's closing quote");
    rest_.remove_prefix(std::min(rest_.size(), end + separator.size()));
    return quoted ? cell : std::string(plain);
  }

  std::string_view file_;
  size_t number_;
  std::string_view line_, rest_;
};

bool is_header(std::string_view spoken, std::string_view written) {
  const auto is_one_of = [](std::string_view cell, std::string_view names) {
    const std::string name = unicode::lower(cell.substr(0, cell.find_first_of(" _")));
    return std::ranges::count(unicode::words_in(names), name) > 0;
  };
  return is_one_of(spoken, "spoken phrase from find source original") &&
         is_one_of(written, "written spelling to replace replacement target");
}

ReplacementList rows_of(const std::string& path) {
  const std::string text = read_text(path);
  ReplacementList list;
  if (const std::string_view start = unicode::trimmed(text);
      start.starts_with('{') || start.starts_with('[')) {
    const Json json = Json::parse(text, path);
    for (const auto& [spoken, written] : json.object(path))
      list.emplace_back(spoken, written.string(concatenate(path, ": ", in_quotes(spoken))));
    return list;
  }
  std::string_view rest = text;
  bool is_swapped = false, has_notes = false;  // as a header says
  for (size_t number = 1; !rest.empty(); ++number) {
    std::string_view line = pop_field(rest, '\n');
    // Files that were joined have these inside.
    if (line.starts_with(utf8::kByteOrderMark)) line.remove_prefix(utf8::kByteOrderMark.size());
    line = unicode::trimmed(line);
    if (line.empty() || line.starts_with('#')) continue;
    Row row(path, number, line);
    auto [spoken, written, has_more] = row.cells();
    if (list.empty() && (is_header(spoken, written) || is_header(written, spoken))) {
      is_swapped = is_header(written, spoken), has_notes = has_more;
      continue;
    }
    if (is_swapped) std::swap(spoken, written);
    if (has_more && !has_notes) {
      row.refuse(
          "has more than two cells; put quotes around a spelling that holds the separator, or name "
          "the columns in a first row: spoken, written, notes");
    }
    if (spoken.empty() && written.empty()) continue;
    if (spoken.empty()) row.refuse("has no spoken phrase");
    if (written.empty()) row.refuse("has no spelling");
    list.emplace_back(std::move(spoken), std::move(written));
  }
  return list;
}

}  // namespace

ReplacementList read_replacements(const std::string& path) {
  ReplacementList list = rows_of(path);
  try {
    // What is wrong with the list is wrong with the file, so the error should name it.
    const Replacements checked(list);
  } catch (const std::invalid_argument& error) {
    reject(path, ": ", error.what());
  }
  return list;
}

}  // namespace verbeam::formatting

#include "text/en/readings/tables.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "text/en/readings/numbers.h"

namespace verbeam::text {
namespace {

// In the order of Role's bits.
constexpr std::string_view kRoleNames[] = {
    "unit",      "attached-unit", "possible-unit", "currency",      "scale",         "abbreviation",
    "possible",  "title",         "before-number", "street",        "direction",     "state",
    "month",     "weekday",       "spoken-symbol", "silent-symbol", "operator",      "greek",
    "fraction",  "domain",        "numbered",      "regnal-name",   "regnal-title",  "code-cue",
    "pairs-cue", "era",           "zone",          "counted",       "function-word", "version-cue"};
static_assert(std::size(kRoleNames) == size_t{std::bit_width(uint32_t{kVersionCue})});

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find(separator, at), text.size());
    parts.push_back(text.substr(at, end - at));
    at = end + separator.size();
  }
  return parts;
}

Reading any_of(std::string_view cell) {
  Reading choices;
  for (const std::string_view words : split(cell, ", ")) choices |= words;
  return choices;
}

}  // namespace

const Entry* Entries::find(uint32_t wanted) const {
  if (!(roles & wanted)) return nullptr;
  return &*std::ranges::find_if(rows, [&](const Entry& row) { return row.role & wanted; });
}

Tables::Tables(const std::vector<std::string>& tables) {
  const Arena::Use use(arena_);
  for (const std::string& table : tables) {
    const std::vector<std::string_view> lines = split(Arena::keep(table), "\n");
    if (lines.empty()) continue;
    const std::vector<std::string_view> header = split(lines[0], "\t");
    for (const std::string_view line : std::span(lines).subspan(1)) {
      const std::vector<std::string_view> cells = split(line, "\t");
      const auto cell = [&](std::string_view name) {
        const size_t column = std::ranges::find(header, name) - header.begin();
        return column < std::min(header.size(), cells.size()) ? cells[column] : "";
      };
      const auto* name = std::ranges::find(kRoleNames, cell("role"));
      if (name == std::end(kRoleNames)) reject("unknown role in the table row '", line, "'");
      Entry entry{.written = {},
                  .role = static_cast<Role>(1u << (name - kRoleNames)),
                  .spoken = any_of(cell("spoken")),
                  .plural = any_of(cell("plural")),
                  .minor = any_of(cell("minor")),
                  .minor_plural = any_of(cell("minor plural")),
                  .value = cell("value")};
      if (!entry.plural) entry.plural = entry.spoken;
      if (!entry.minor_plural) entry.minor_plural = entry.minor;
      if (entry.role == kMonth) {
        const double month = value_of(entry.value);
        if (month < 1 || month > 12) reject("no such month in the table row '", line, "'");
        months_[static_cast<int>(month) - 1] = entry.spoken;
      }
      for (const std::string_view written : split(cell("written"), ", ")) {
        entry.written = written;
        add(entry);
      }
    }
  }
}

void Tables::add(Entry entry) {
  const Tokens tokens(entry.written);
  if (tokens.size() < 1 || tokens.size() > kMaxTokens) {
    reject("'", entry.written, "' must be 1 to ", kMaxTokens, " words and marks long");
  }
  Entries& entries = entries_[Arena::keep(tokens.folded(0, tokens.size()))];
  entries.roles |= entry.role;
  entries.rows.push_back(entry);
  if (tokens.size() > 1) entries_[Arena::keep(tokens[0].folded)].starts_longer = true;
}

}  // namespace verbeam::text

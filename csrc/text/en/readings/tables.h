#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/en/number_parser.h"
#include "text/readings/reading.h"
#include "text/readings/tokens.h"

namespace verbeam::text {

// What a row of the tables is, and so where it applies. ../tables/README.md describes each.
enum Role : uint32_t {
  kUnit = 1 << 0,
  kAttachedUnit = 1 << 1,
  kPossibleUnit = 1 << 2,
  kCurrency = 1 << 3,
  kScale = 1 << 4,
  kAbbreviation = 1 << 5,
  kPossible = 1 << 6,
  kTitle = 1 << 7,
  kBeforeNumber = 1 << 8,
  kStreet = 1 << 9,
  kDirection = 1 << 10,
  kState = 1 << 11,
  kMonth = 1 << 12,
  kWeekday = 1 << 13,
  kSpokenSymbol = 1 << 14,
  kSilentSymbol = 1 << 15,
  kOperator = 1 << 16,
  kGreek = 1 << 17,
  kFraction = 1 << 18,
  kDomain = 1 << 19,
  kNumbered = 1 << 20,
  kRegnalName = 1 << 21,
  kRegnalTitle = 1 << 22,
  kCodeCue = 1 << 23,
  kPairsCue = 1 << 24,
  kEra = 1 << 25,
  kZone = 1 << 26,
  kCounted = 1 << 27,
  kFunctionWord = 1 << 28,
  kVersionCue = 1 << 29,
};

struct Entry {
  std::string_view written;
  Role role;
  Reading spoken, plural, minor, minor_plural;
  std::string_view value;
};

// The rows that share one spelling, case aside.
struct Entries {
  uint32_t roles = 0;
  bool starts_longer = false;  // Some spelling of several tokens starts with this token.
  std::vector<Entry> rows;

  // The first row with one of `wanted`, or null.
  const Entry* find(uint32_t wanted) const;
};

// Units, currencies, abbreviations, symbols and cue words.
class Tables {
 public:
  static constexpr int kMaxTokens = 5;

  // Each is tab-separated text with a header row. A cell may list several forms, parted by ", ".
  explicit Tables(const std::vector<std::string>& tables);

  const Entries* find(std::string_view folded) const {
    const auto found = entries_.find(folded);
    return found == entries_.end() ? nullptr : &found->second;
  }
  template <class Visit>
  void for_each(Visit&& visit) const {
    for (const auto& [folded, entries] : entries_) visit(folded, entries);
  }
  // Month 1 to 12.
  Reading month(int number) const { return months_[number - 1]; }

 private:
  void add(Entry entry);

  Arena arena_;
  std::unordered_map<std::string_view, Entries> entries_;
  Reading months_[12];
};

}  // namespace verbeam::text

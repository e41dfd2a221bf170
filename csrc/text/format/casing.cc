#include "text/format/casing.h"

namespace verbeam::formatting {

Casing::Casing(const std::vector<std::string>& mixed) : spellings_(1) {
  for (const std::string& spelling : mixed) {
    if (keys_.add(letters::lower(spelling)) == spellings_.size()) spellings_.push_back(spelling);
  }
}

std::string Casing::spell(std::string_view text, std::string_view key,
                          const Decision& decision) const {
  int choice = decision.cases[0];
  if (choice == kLower) return std::string(text);
  const WordId id = keys_.find(key);
  if (id != kNoWord && id != kUnknownWord && key == text && choice == kMixed) {
    return spellings_[id];
  }
  if (choice == kMixed) choice = decision.cases[1];
  return choice == kUpper ? letters::upper(text) : letters::capital(text);
}

std::string Casing::listed(std::string_view text) const {
  const WordId id = keys_.find(letters::lower(text));
  return id == kNoWord || id == kUnknownWord ? std::string(text) : spellings_[id];
}

bool is_address(std::string_view text) {
  return text.find('@') != text.npos || text.find("://") != text.npos || text.starts_with("www.");
}

}  // namespace verbeam::formatting

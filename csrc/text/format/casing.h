#pragma once

#include <string>
#include <vector>

#include "base/letters.h"
#include "lm/vocabulary.h"
#include "text/tagger/decisions.h"

namespace verbeam::formatting {

// Spells words as the case head says.
class Casing {
 public:
  // `mixed` lists spellings such as "iPhone".
  explicit Casing(const std::vector<std::string>& mixed);

  // `text` is in lower case, and `key` is what the list is searched for.
  std::string spell(std::string_view text, std::string_view key, const Decision& decision) const;
  // The list's spelling of these letters, such as "iOS", or else `text`.
  std::string listed(std::string_view text) const;

 private:
  Vocabulary keys_;
  std::vector<std::string> spellings_;  // by the id in `keys_`
};

// An e-mail or web address, which is no name and takes no capital.
bool is_address(std::string_view text);

}  // namespace verbeam::formatting

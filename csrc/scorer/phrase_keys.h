#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lexicon/search_tables.h"
#include "text/language.h"

namespace verbeam {

// The ways in which the tokens might spell a phrase, whose words are parted by single spaces.
// The first is the phrase as it is written. Digits and symbols are read aloud only if there is a
// `language`.
std::vector<std::string> phrase_keys(const SearchTables& tables, std::string_view phrase,
                                     const text::Language* language);

}  // namespace verbeam

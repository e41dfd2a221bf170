#pragma once

#include <span>
#include <string>
#include <string_view>

#include "biasing/phrase_file.h"
#include "biasing/rarity.h"
#include "lexicon/search_tables.h"

namespace verbeam {

// Whether the list was typed or exported in capitals, which then say nothing of how its words are
// written. A list of acronyms alone is not such a list.
bool is_all_in_capitals(std::span<const Phrase> phrases);

// Whether the phrase is one word whose capitals would mostly land on an ordinary word: "IT",
// "Will".
bool hides_ordinary_word(std::string_view phrase, const Rarity& rarity);

// As "Mark" is. A model that writes capitals tells the two apart better than a list can.
bool is_word_or_name(std::string_view phrase, const Rarity& rarity);

// The phrase with lower case for each word that the key says as a word: "AI solutions" for
// "AI SOLUTIONS" and "a i solutions". Empty if that is all of them, to keep what the tokens write.
std::string without_capitals(const SearchTables& tables, std::string_view phrase,
                             std::string_view key);

}  // namespace verbeam

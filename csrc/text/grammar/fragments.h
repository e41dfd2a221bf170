#pragma once

#include <string>
#include <vector>

#include "text/grammar/grammar.h"

// Shares a candidate's text out among its spoken words, for their times and their tags.
namespace verbeam::formatting {

// Word i of the candidate has the text from cuts[i] to cuts[i + 1]. `words` are the whole text's.
std::vector<size_t> cut_text(const Candidate& candidate, std::span<const HeardWord> words,
                             const Grammar& grammar);

// Those fragments as Thutmose's tags: "_19" "8" "4_", or "_5_" "<SELF>" "_$<<".
std::vector<std::string> tags_of(const Candidate& candidate, std::span<const HeardWord> words,
                                 const Grammar& grammar);

}  // namespace verbeam::formatting

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace verbeam {

// The tokens of a text file in column order: a token on each line, `token id` lines,
// fairseq's `token count` lines, or SentencePiece's .vocab. A rejection starts with `name`. Unless
// `blank_given`, an empty row is refused where it may have been the blank.
std::vector<std::string> parse_tokens(std::string_view name, std::string_view text,
                                      bool blank_given);

// Rejects ids that do not count up from 0.
std::vector<std::string> in_id_order(std::vector<std::pair<std::string, double>> ids);

}  // namespace verbeam

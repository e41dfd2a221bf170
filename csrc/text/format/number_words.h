#pragma once

#include <span>
#include <string_view>

#include "text/format/passage.h"

// Where English numbers start and end in running words.
namespace verbeam::formatting {

bool is_number_word(std::string_view key);
bool is_ordinal_word(std::string_view key);
bool is_digit_word(std::string_view key);
bool is_month(std::string_view key);
// "million" and above, which may stay a word after digits.
bool is_large_scale(std::string_view key);

// Whether the two words may be parts of one written token: nothing stands between them.
bool touches(const Word& word, const Word& next);

// Sets each word's `link`, and `unbroken` within numbers.
void link_numbers(std::span<Word> words);

// Whether any of these words is of a kind that gets rewritten: a number, a spelled letter, "dot".
bool invites_rewriting(std::span<const std::string_view> keys);

}  // namespace verbeam::formatting

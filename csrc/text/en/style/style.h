#pragma once

#include <algorithm>

#include "text/grammar/conventions.h"

// The parts of English's Conventions, which has their descriptions.
namespace verbeam::formatting::en {

// Rejects a locale that is not known.
const Conventions& conventions_of(std::string_view locale);

// commands.cc
std::vector<Command> commands(bool british);
bool is_determiner(std::string_view key);
// "vitamin", after which "a" is no article
bool names_by_letter(std::string_view key);
float evidence_of_words(const Command& command, std::span<const std::string_view> before,
                        std::string_view after, bool is_alone);

// hesitations.cc
bool is_filler(std::span<const HeardWord> words, size_t at);
Repeat repeat(std::span<const HeardWord> words, size_t first, size_t size);

// british.cc
void write_as_in_britain(std::vector<Candidate>& chosen, std::span<const HeardWord> words,
                         size_t first_free);

inline bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

}  // namespace verbeam::formatting::en

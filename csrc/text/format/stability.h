#pragma once

#include "text/format/formatter.h"

// Tells which words of a live text more context would no longer change.
//
// The tagger's margin between its best and its next choice of a mark says how much would
// have to change, and each further word of context changes less. So a word is stable once its
// margin is wide for the number of words after it. A number or an address grows as words come, so
// it and the word before it wait until some plain words have closed it.
namespace verbeam::formatting {

// After this many words, even the closest call is taken as it stands.
inline constexpr size_t kLookahead = 8;
// And after this many, so is a number or an address that is whole, though more numbers follow it.
inline constexpr size_t kFormLookahead = 12;
// How many words the models look back on.
inline constexpr size_t kContext = 32;

// `text` has origins. Its tokens from `heard` on are only guessed, and those from
// `guessed` on were not said at all; the pause before those is the silence so far. Returns the end
// of the stable tokens, from `text.frozen` to `heard`.
size_t stable_end(const Formatter& formatter, const Text& text, size_t heard, size_t guessed);

}  // namespace verbeam::formatting

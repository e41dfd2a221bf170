#pragma once

#include "lexicon/lexicon.h"
#include "text/language.h"

namespace verbeam {

// The language that a word LM, or else the tokens, show the speech to be in. Null if it is none
// that the library has.
const text::Language* spoken_language(const Lexicon& lexicon);

}  // namespace verbeam

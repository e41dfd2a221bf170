#pragma once

#include <string>
#include <string_view>

#include "base/unicode.h"
#include "text/grammar/characters.h"

namespace verbeam::formatting {

// Letter case in UTF-8 text. Unlike in base/unicode.h, a letter changes case only if it would
// change back: "ß" never becomes "S".
namespace letters {

struct Cases {
  bool lower = false, upper = false;
};

inline bool is_space(char32_t c) { return (c <= ' ' || c > '~') && unicode::is_space(c); }
Cases cases(std::string_view text);

std::string lower(std::string_view text);
std::string upper(std::string_view text);
// With its first character in upper case.
std::string capital(std::string_view text);

}  // namespace letters

}  // namespace verbeam::formatting

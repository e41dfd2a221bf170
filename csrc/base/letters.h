#pragma once

#include <string>
#include <string_view>

// Letter case in UTF-8 text. Unlike in unicode.h, a letter changes case only if it would change
// back: "ß" never becomes "S".
namespace verbeam::letters {

struct Cases {
  bool lower = false, upper = false;
};

Cases cases(std::string_view text);

std::string lower(std::string_view text);
std::string upper(std::string_view text);
// With its first character in upper case.
std::string capital(std::string_view text);

}  // namespace verbeam::letters

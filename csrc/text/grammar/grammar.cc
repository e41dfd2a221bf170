#include "text/grammar/grammar.h"

#include "base/ascii.h"

namespace verbeam::formatting {

std::vector<std::string> Candidate::numbers() const {
  const bool one_string = shape == Shape::kTelephone || shape == Shape::kPostcode;
  std::vector<std::string> found;
  bool open = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool before_digit = at + 1 < text.size() && is_digit(text[at + 1]);
    if (is_digit(c)) {
      if (!open) found.emplace_back(at > 0 && text[at - 1] == '.' ? "0." : "");
      found.back() += c;
      open = true;
    } else if (open && before_digit && (c == ',' || (one_string && !is_ascii_letter(c)))) {
      continue;
    } else if (open && before_digit && (c == '.' || c == ':' || c == '/' || c == '-')) {
      found.back() += c;
    } else {
      if (open && !scale.empty() && text.compare(at + 1, scale.size(), scale) == 0)
        found.back() += scale;
      open = false;
    }
  }
  return found;
}

}  // namespace verbeam::formatting

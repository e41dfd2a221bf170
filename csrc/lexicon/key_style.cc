#include "lexicon/key_style.h"

#include <algorithm>

#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

bool is_mark(char32_t c) {
  constexpr std::u32string_view kPartsOfWords = U"'-%&#@*/\\_";
  return unicode::is_punctuation(c) && kPartsOfWords.find(c) == kPartsOfWords.npos;
}

}  // namespace

Case case_of(std::span<const std::string_view> texts) {
  if (std::ranges::all_of(texts, [](auto text) { return unicode::lower(text) == text; })) {
    return Case::kLower;
  }
  return std::ranges::all_of(texts, [](auto text) { return unicode::upper(text) == text; })
             ? Case::kUpper
             : Case::kMixed;
}

std::string in_case(std::string_view text, Case letter_case) {
  if (letter_case == Case::kMixed) return std::string(text);
  return letter_case == Case::kLower ? unicode::lower(text) : unicode::upper(text);
}

std::string with_capitals_of(std::string_view written, std::string_view spelling) {
  if (unicode::lower(spelling) != spelling) return std::string(spelling);
  if (KeyStyle{}.key(written) == spelling) return std::string(written);
  // A lone capital may be an initial that the model spelled out.
  const bool is_capitalized =
      unicode::capitalized(written) == written && case_of({&written, 1}) == Case::kMixed;
  return is_capitalized ? unicode::capitalized(spelling) : std::string(spelling);
}

std::u32string marks_in(std::span<const std::string_view> texts) {
  std::u32string marks;
  for (std::string_view text : texts) {
    while (!text.empty()) {
      const char32_t c = utf8::pop(text);
      if (is_mark(c) && marks.find(c) == marks.npos) marks += c;
    }
  }
  std::ranges::sort(marks);
  return marks;
}

std::string KeyStyle::key(std::string_view text) const {
  std::string kept;
  while (!text.empty()) {
    const char32_t c = utf8::pop(text);
    if (!is_mark(c) || marks.find(c) != marks.npos) {
      utf8::append(kept, c);
    } else if (c == U'’') {
      kept += '\'';
    }
  }
  return with_sigmas(in_case(kept, letter_case));
}

std::string KeyStyle::with_sigmas(std::string text) const {
  constexpr std::string_view kFinal = "ς";
  for (size_t at = 0; one_sigma && (at = text.find(kFinal, at)) != text.npos;) {
    text.replace(at, kFinal.size(), "σ");
  }
  return text;
}

}  // namespace verbeam

#include "base/letters.h"

#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::letters {
namespace {

char32_t lower(char32_t c) {
  if (c < 0x80) return c >= 'A' && c <= 'Z' ? c + 32 : c;
  const char32_t changed = unicode::to_lower(c);
  return unicode::to_upper(changed) == c ? changed : c;
}

char32_t upper(char32_t c) {
  if (c < 0x80) return c >= 'a' && c <= 'z' ? c - 32 : c;
  if (c == U'ς') return U'Σ';
  const char32_t changed = unicode::to_upper(c);
  return unicode::to_lower(changed) == c ? changed : c;
}

}  // namespace

Cases cases(std::string_view text) {
  Cases found;
  while (!text.empty()) {
    const char32_t c = utf8::pop(text);
    found.lower |= upper(c) != c;
    found.upper |= lower(c) != c;
  }
  return found;
}

std::string lower(std::string_view text) {
  std::string changed;
  while (!text.empty()) {
    const char32_t c = utf8::pop(text);
    utf8::append(changed, c == U'Σ' && text.empty() && !changed.empty() ? U'ς' : lower(c));
  }
  return changed;
}

std::string upper(std::string_view text) {
  std::string changed;
  while (!text.empty()) utf8::append(changed, upper(utf8::pop(text)));
  return changed;
}

std::string capital(std::string_view text) {
  std::string changed;
  if (!text.empty()) utf8::append(changed, upper(utf8::pop(text)));
  return changed += text;
}

}  // namespace verbeam::letters

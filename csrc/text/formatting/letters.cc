#include "text/formatting/letters.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace verbeam::formatting {
namespace {

void append(std::string& text, char32_t c) {
  const int rest = (c > 0x7f) + (c > 0x7ff) + (c > 0xffff);
  text += static_cast<char>(rest ? 0xff80 >> rest | c >> 6 * rest : c);
  for (int i = rest - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> 6 * i & 0x3f));
}

}  // namespace

char32_t pop_front(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = std::clamp<size_t>(std::countl_one(lead), 1, text.size());
  char32_t c = size == 1 ? lead : lead & 0x7f >> size;
  for (size_t i = 1; i < size; ++i) c = c << 6 | (text[i] & 0x3f);
  text.remove_prefix(size);
  return c;
}

char32_t pop_back(std::string_view& text) {
  size_t start = text.size() - 1;
  while (start > 0 && (text[start] & 0xc0) == 0x80) --start;
  std::string_view last = text.substr(start);
  text = text.substr(0, start);
  return pop_front(last);
}

char32_t Letters::lower(char32_t c) const {
  if (c < 0x80) return c >= 'A' && c <= 'Z' ? c + 32 : c;
  const char32_t changed = unicode_.lower(c);
  return unicode_.upper(changed) == c ? changed : c;
}

char32_t Letters::upper(char32_t c) const {
  if (c < 0x80) return c >= 'a' && c <= 'z' ? c - 32 : c;
  if (c == U'ς') return U'Σ';
  const char32_t changed = unicode_.upper(c);
  return unicode_.lower(changed) == c ? changed : c;
}

Letters::Cases Letters::cases(std::string_view text) const {
  Cases found;
  while (!text.empty()) {
    const char32_t c = pop_front(text);
    found.lower |= upper(c) != c;
    found.upper |= lower(c) != c;
  }
  return found;
}

std::string Letters::lower(std::string_view text) const {
  std::string changed;
  while (!text.empty()) {
    const char32_t c = pop_front(text);
    append(changed, c == U'Σ' && text.empty() && !changed.empty() ? U'ς' : lower(c));
  }
  return changed;
}

std::string Letters::upper(std::string_view text) const {
  std::string changed;
  while (!text.empty()) append(changed, upper(pop_front(text)));
  return changed;
}

std::string Letters::capital(std::string_view text) const {
  std::string changed;
  if (!text.empty()) append(changed, upper(pop_front(text)));
  return changed += text;
}

}  // namespace verbeam::formatting

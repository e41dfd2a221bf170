#include "base/utf8.h"

#include <algorithm>

namespace verbeam::utf8 {
namespace {

constexpr char32_t kEscapes = 0xDC00;

struct Sequence {
  char32_t code;
  size_t size;  // of a broken one, as far as it could have been the start of a whole one
  bool whole;
};

Sequence first_sequence(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0xC2 || lead > 0xF4) return {lead, 1, lead < 0x80};
  const size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  // These bounds rule out overlong forms, surrogates and codes past U+10FFFF.
  unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  char32_t code = lead & (0x7F >> size);
  for (size_t at = 1; at < size; ++at, low = 0x80, high = 0xBF) {
    const unsigned byte = at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
    if (byte < low || byte > high) return {lead, at, false};
    code = code << 6 | (byte & 0x3F);
  }
  return {code, size, true};
}

}  // namespace

char32_t pop_multibyte(std::string_view& text) {
  const Sequence first = first_sequence(text);
  text.remove_prefix(first.whole ? first.size : 1);
  return first.whole ? first.code : kEscapes + first.code;
}

void append_multibyte(std::string& text, char32_t c) {
  if (c >= kEscapes + 0x80 && c <= kEscapes + 0xFF) return text.push_back(static_cast<char>(c));
  char bytes[4], *end = bytes;
  write(c, end);
  text.append(bytes, end - bytes);
}

char32_t pop_back(std::string_view& text) {
  size_t start = text.size() - 1;
  while (start > 0 && text.size() - start < 4 && is_continuation(text[start])) --start;
  std::string_view last = text.substr(start);
  text = text.substr(0, start);
  return pop(last);
}

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::u32string decode(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += pop(text);
  return characters;
}

std::string encode(std::u32string_view characters) {
  std::string text;
  for (const char32_t c : characters) append(text, c);
  return text;
}

size_t valid_length(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    const Sequence next = first_sequence({text.data() + at, text.size() - at});
    if (!next.whole) break;
    at += next.size;
  }
  return at;
}

void append_repaired(std::string& out, std::string_view text) {
  for (size_t valid; (valid = valid_length(text)) < text.size();) {
    out.append(text, 0, valid) += "\xEF\xBF\xBD";
    text.remove_prefix(valid);
    text.remove_prefix(first_sequence(text).size);
  }
  out += text;
}

}  // namespace verbeam::utf8

#include "base/text_file.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 31;
constexpr size_t kBlockBytes = 1 << 16;
constexpr size_t kCharactersShown = 100, kExamplesShown = 5;

std::string read_bytes(const std::string& path) {
  InputFile file(path);
  std::string bytes, block(kBlockBytes, '\0');
  while (const size_t count = file.read(block.data(), kBlockBytes)) {
    if (std::max(bytes.size() + count, file.size()) > kMaxFileBytes) {
      reject(path, " is longer than the limit of ", kMaxFileBytes, " bytes");
    }
    bytes.append(block, 0, count);
  }
  return bytes;
}

}  // namespace

std::string read_text(const std::string& path) {
  std::string text = read_bytes(path);
  if (text.starts_with(utf8::kByteOrderMark)) text.erase(0, utf8::kByteOrderMark.size());
  if (size_t kept = text.find('\r'); kept != text.npos) {
    for (size_t at = kept; at < text.size(); ++at) {
      if (text[at] != '\r' || text[at + 1] != '\n')
        text[kept++] = text[at] == '\r' ? '\n' : text[at];
    }
    text.resize(kept);
  }
  // UTF-16 without a byte order mark may be valid UTF-8, but it is full of NULs.
  const size_t valid = std::min(utf8::valid_length(text), text.find('\0'));
  if (valid < text.size()) {
    const auto line = 1 + std::count(text.begin(), text.begin() + valid, '\n');
    reject(path, " is not UTF-8 text (at line ", line, "); save it as UTF-8",
           line == 1 ? ", and if it is compressed, unpack it" : "");
  }
  return text;
}

std::optional<double> number_in(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  const char* end = field.data() + field.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(field.data(), end, value);
  return stop == end && error == std::errc() ? std::optional(value) : std::nullopt;
}

std::string in_quotes(std::string_view text) {
  const char quote = text.find('\'') == text.npos ? '\'' : '"';
  std::string shown(1, quote);
  for (size_t count = 0; !text.empty() && count < kCharactersShown; ++count) {
    const char32_t c = utf8::pop(text);
    if (c == '\t' || c == '\n') {
      shown += c == '\t' ? "\\t" : "\\n";
    } else if (c < ' ' || c >> 8 == 0xDC) {
      constexpr char kDigits[] = "0123456789abcdef";
      shown += {'\\', 'x', kDigits[c >> 4 & 15], kDigits[c & 15]};
    } else {
      utf8::append(shown, c);
    }
  }
  return shown + (text.empty() ? "" : "...") + quote;
}

std::string examples_of(std::span<const std::string_view> texts) {
  std::string shown;
  for (const std::string_view text : texts.first(std::min(texts.size(), kExamplesShown))) {
    shown.append(shown.empty() ? "" : ", ") += in_quotes(text);
  }
  return '[' + shown + ']';
}

}  // namespace verbeam

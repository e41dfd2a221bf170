#include "base/unicode.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "base/utf8.h"

namespace verbeam::unicode {
namespace {

// Every `step`th character from `first` to `last` has this value.
struct Run {
  char32_t first, last, step;
  int32_t value;
};

// The one or two characters that go with `code`.
struct Pair {
  char32_t code, first, second;
};

#include "base/unicode_data.inc"

// Hangul syllables are in no table: they are numbered by their two or three letters.
constexpr char32_t kSyllables = 0xAC00, kLeads = 0x1100, kVowels = 0x1161, kTails = 0x11A7;
constexpr char32_t kLeadCount = 19, kVowelCount = 21, kTailCount = 28;
constexpr char32_t kSyllableCount = kLeadCount * kVowelCount * kTailCount;

int32_t value_in(std::span<const Run> runs, char32_t c) {
  const auto run = std::ranges::lower_bound(runs, c, {}, &Run::last);
  return run != runs.end() && c >= run->first && (c - run->first) % run->step == 0 ? run->value : 0;
}

const Pair* pair_in(std::span<const Pair> pairs, char32_t c) {
  if (c < pairs.front().code) return nullptr;
  const auto pair = std::ranges::lower_bound(pairs, c, {}, &Pair::code);
  return pair != pairs.end() && pair->code == c ? &*pair : nullptr;
}

int combining_class(char32_t c) { return value_in(kCombiningClasses, c); }
bool is_cased(char32_t c) { return to_lower(c) != c || to_upper(c) != c; }
bool is_inside_word(char32_t c) { return c == '\'' || c == U'’' || combining_class(c); }

void append_with_tail(std::string& text, char32_t changed, const Pair* tail) {
  utf8::append(text, changed);
  if (tail) utf8::append(text, tail->first);
  if (tail && tail->second) utf8::append(text, tail->second);
}

bool starts_with_cased(std::string_view text) {
  while (!text.empty()) {
    if (const char32_t c = utf8::pop(text); !is_inside_word(c)) return is_cased(c);
  }
  return false;
}

// `raises` is told whether a character is the first, and which one it follows.
template <class Raises>
std::string recased(std::string_view text, Raises raises) {
  std::string changed;
  changed.reserve(text.size());
  for (char32_t previous = 0, letter = 0; !text.empty();) {
    const char32_t c = utf8::pop(text);
    if (raises(changed.empty(), previous)) {
      append_with_tail(changed, to_upper(c), pair_in(kUpperTails, c));
    } else if (c == U'Σ' && is_cased(letter) && !starts_with_cased(text)) {
      utf8::append(changed, U'ς');
    } else {
      append_with_tail(changed, to_lower(c), pair_in(kLowerTails, c));
    }
    previous = c;
    if (c < 0x80 ? c != '\'' : !is_inside_word(c)) letter = c;
  }
  return changed;
}

void append_decomposed(std::u32string& out, char32_t c) {
  if (const char32_t syllable = c - kSyllables; syllable < kSyllableCount) {
    out += kLeads + syllable / kTailCount / kVowelCount;
    out += kVowels + syllable / kTailCount % kVowelCount;
    if (syllable % kTailCount) out += kTails + syllable % kTailCount;
    return;
  }
  const Pair* parts = pair_in(kComposed, c);
  if (!parts) parts = pair_in(kNeverComposed, c);
  if (!parts) return out.push_back(c);
  append_decomposed(out, parts->first);
  if (parts->second) append_decomposed(out, parts->second);
}

std::u32string decomposed(std::string_view text) {
  std::u32string out;
  while (!text.empty()) append_decomposed(out, utf8::pop(text));
  for (auto at = out.begin(); (at = std::find_if(at, out.end(), combining_class)) != out.end();) {
    const auto end = std::find_if_not(at, out.end(), combining_class);
    std::stable_sort(at, end,
                     [](auto a, auto b) { return combining_class(a) < combining_class(b); });
    at = end;
  }
  return out;
}

// 0 if there is none.
char32_t composite_of(char32_t first, char32_t second) {
  if (second < 0x300) return 0;
  if (first - kLeads < kLeadCount && second - kVowels < kVowelCount) {
    return kSyllables + ((first - kLeads) * kVowelCount + second - kVowels) * kTailCount;
  }
  if (const char32_t syllable = first - kSyllables; syllable < kSyllableCount &&
                                                    syllable % kTailCount == 0 &&
                                                    second - kTails - 1 < kTailCount - 1) {
    return first + second - kTails;
  }
  static constexpr auto parts = [](const Pair& pair) { return std::pair(pair.first, pair.second); };
  static const auto& by_parts = *[] {
    auto* pairs = new std::vector(std::begin(kComposed), std::end(kComposed));
    std::ranges::sort(*pairs, {}, parts);
    return pairs;
  }();
  const auto found = std::ranges::lower_bound(by_parts, std::pair(first, second), {}, parts);
  return found != by_parts.end() && parts(*found) == std::pair(first, second) ? found->code : 0;
}

// Takes the next word, and the white space before it, off `text`. Empty at the end.
std::string_view pop_word(std::string_view& text) {
  const auto skip = [&](bool spaces) {
    for (std::string_view rest = text; !rest.empty() && is_space(utf8::pop(rest)) == spaces;) {
      text = rest;
    }
    return text.data();
  };
  const char* begin = skip(true);
  return {begin, skip(false)};
}

}  // namespace

bool is_listed_space(char32_t c) { return value_in(kSpaces, c); }
bool is_letter(char32_t c) { return value_in(kLetters, c); }
bool is_punctuation(char32_t c) { return (c | 32) - 'a' >= 26 && value_in(kPunctuation, c); }

char32_t to_lower(char32_t c) {
  return c + (c >= 0x80 ? value_in(kLower, c) : c - 'A' < 26 ? 32 : 0);
}

char32_t to_upper(char32_t c) {
  return c + (c >= 0x80 ? value_in(kUpper, c) : c - 'a' < 26 ? -32 : 0);
}

std::string lower(std::string_view text) {
  return recased(text, [](bool, char32_t) { return false; });
}

std::string upper(std::string_view text) {
  return recased(text, [](bool, char32_t) { return true; });
}

std::string capitalized(std::string_view text) {
  return recased(text, [](bool first, char32_t) { return first; });
}

std::string titled(std::string_view text) {
  return recased(text, [](bool, char32_t previous) { return !is_cased(previous); });
}

std::string composed(std::string_view text) {
  std::u32string out;
  size_t starter = out.npos;
  for (const char32_t c : decomposed(text)) {
    const int rank = combining_class(c);
    if (starter != out.npos && (starter + 1 == out.size() || combining_class(out.back()) < rank)) {
      if (const char32_t composite = composite_of(out[starter], c)) {
        out[starter] = composite;
        continue;
      }
    }
    if (rank == 0) starter = out.size();
    out += c;
  }
  return utf8::encode(out);
}

std::string unaccented(std::string_view text) {
  std::u32string characters = decomposed(text);
  std::erase_if(characters, [](char32_t c) { return c >= 0x300 && c <= 0x36F; });
  return utf8::encode(characters);
}

std::string_view trimmed(std::string_view text) {
  const std::string_view first = pop_word(text);
  const char* end = first.data() + first.size();
  while (!pop_word(text).empty()) end = text.data();
  return {first.data(), end};
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = pop_word(text)).empty();) words.push_back(word);
  return words;
}

std::string squeezed(std::string_view text) {
  std::string joined(pop_word(text));
  for (std::string_view word; !(word = pop_word(text)).empty();) (joined += ' ') += word;
  return joined;
}

}  // namespace verbeam::unicode

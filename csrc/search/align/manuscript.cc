#include "search/align/manuscript.h"

#include <algorithm>
#include <array>

#include "base/interrupt.h"
#include "base/unicode.h"
#include "base/unspaced.h"
#include "lexicon/scripts.h"

namespace verbeam::align {
namespace {

// Nobody says a longer word, and the search must be able to hold any one unit.
constexpr size_t kLongestUnit = 400;
// It matches nothing that is heard.
constexpr char kUnknownLetter = 1;

bool is_ascii_letter(char c) { return static_cast<unsigned>((c | 32) - 'a') < 26; }

bool is_stop(char c) { return std::string_view(",.?!;:\"()").find(c) != std::string_view::npos; }

// Every language has a word for these.
bool is_spoken_mark(std::string_view word) {
  return std::ranges::any_of(std::array{"%", "％", "٪", "‰", "&", "§", "@"},
                             [&](const char* mark) { return word.find(mark) != word.npos; });
}

// Appends the letters of an ordinary word, and nothing for any other.
bool append_plain(std::string& letters, std::string_view word, const Speller& speller) {
  while (!word.empty() && !is_ascii_letter(word.front()) && is_stop(word.front()))
    word.remove_prefix(1);
  while (!word.empty() && !is_ascii_letter(word.back()) && is_stop(word.back()))
    word.remove_suffix(1);
  if (word.empty() || word.size() > kLongestUnit || word.front() == '\'' || word.back() == '\'')
    return false;
  const size_t begin = letters.size();
  bool plain = true;
  for (const char c : word) {
    plain &= is_ascii_letter(c) || c == '\'';
    letters += static_cast<char>(c | 32);
  }
  if (plain && speller.is_regular(std::string_view(letters).substr(begin))) return true;
  letters.resize(begin);
  return false;
}

Unit::Kind append_other(std::string& letters, std::string_view word, const Speller& speller,
                        const text::Normalizer& normalizer) {
  const size_t begin = letters.size();
  if (word.size() <= kLongestUnit) {
    if (const auto own = speller.spellings(word); !own.empty()) {
      append_letters(letters, own.front());
      return Unit::kOther;
    }
    bool spellable = true;
    const std::string reading = normalizer.normalize(word);
    for (const std::string_view spoken : unicode::words_in(reading)) {
      const auto spellings = speller.spellings(spoken);
      if (!spellings.empty()) append_letters(letters, spellings.front());
      spellable &= !spellings.empty() || folded(spoken).find_first_not_of('\'') == word.npos;
    }
    if (spellable && letters.size() > begin) return Unit::kOther;
    if (spellable && !is_spoken_mark(word)) return Unit::kMute;
  }
  letters.resize(begin);
  letters += kUnknownLetter;
  return Unit::kUnspellable;
}

// How many bytes a note takes, if one starts the text: "[00:31]", "(laughs)", or "Speaker 2:".
size_t note_length(std::string_view text, bool starts_line) {
  constexpr size_t kLongestNote = 200, kLongestLabel = 3;
  const bool bracket = text[0] == '[', parenthesis = text[0] == '(';
  if (!bracket && !parenthesis && !starts_line) return 0;
  text = text.substr(0, kLongestNote);
  if (bracket) return text.find(']') + 1;
  if (!unicode::is_letter(first_character(text.substr(parenthesis)))) return 0;
  if (parenthesis) return text.find(')') + 1;
  const std::string_view head = text.substr(0, text.find_first_of("\r\n"));
  if (head.find(':') == head.npos) return 0;
  for (size_t count = 0; const std::string_view word : unicode::words_in(head)) {
    if (++count <= kLongestLabel && word.ends_with(':')) return word.end() - text.begin();
  }
  return 0;
}

void mark_notes_and_breaks(std::string_view text, std::span<Unit> units) {
  bool starts_line = true;
  size_t note_end = 0;
  for (size_t end = 0; Unit& unit : units) {
    const std::string_view space = text.substr(end, unit.text_begin - end);
    starts_line |= space != " " && space.find_first_of("\n\r") != space.npos;
    const char last = end ? text[end - 1] : '.';
    unit.after_break = starts_line || last == '.' || last == '?' || last == '!';
    if (unit.text_begin >= note_end) {
      note_end = unit.text_begin + note_length(text.substr(unit.text_begin), starts_line);
    }
    end = unit.text_end;
    // A mark may follow a note, as in "[sic],".
    unit.is_note = unit.text_begin < note_end && end <= note_end + 1;
    starts_line &= unit.is_note || unit.kind == Unit::kMute;
  }
}

}  // namespace

Manuscript::Manuscript(std::string_view written, const Speller& speller,
                       const text::Normalizer& normalizer)
    : text(written) {
  const std::vector<std::string_view> words = unicode::words_in(text);
  units.reserve(words.size() + 1);
  letters.reserve(text.size());
  bool after_unspaced = false;
  const auto add = [&](std::string_view part, size_t letters_begin, Unit::Kind kind,
                       bool continues) {
    const auto begin = static_cast<uint32_t>(part.data() - text.data());
    const bool plain = kind == Unit::kPlain;
    const bool runs_on = continues || after_unspaced || speller.words_run_on() ||
                         (!plain && first_script(part) != Script::kSpaced);
    after_unspaced = !plain && last_script(part) != Script::kSpaced;
    units.push_back({begin, static_cast<uint32_t>(begin + part.size()),
                     static_cast<uint32_t>(letters_begin), kind, continues, runs_on,
                     !plain && part.find_first_of("0123456789") != part.npos});
  };
  InterruptPacer pacer;
  for (const std::string_view word : words) {
    pacer.count();
    if (const size_t begin = letters.size(); append_plain(letters, word, speller)) {
      add(word, begin, Unit::kPlain, false);
      continue;
    }
    for (const std::string_view part : unspaced_parts(word)) {
      pacer.count(100);
      const size_t begin = letters.size();
      add(part, begin, append_other(letters, part, speller, normalizer),
          part.data() != word.data());
    }
  }
  mark_notes_and_breaks(text, units);
  add(text.substr(text.size()), letters.size(), Unit::kMute, false);
}

}  // namespace verbeam::align

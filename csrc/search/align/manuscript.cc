#include "search/align/manuscript.h"

#include <algorithm>
#include <array>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "base/unicode.h"
#include "base/unspaced.h"
#include "lexicon/word_edges.h"
#include "search/align/notes.h"

namespace verbeam::align {
namespace {

// Nobody says a longer word, and the search must be able to hold any one unit.
constexpr size_t kLongestUnit = 400;
// It matches nothing that is heard.
constexpr char kUnknownLetter = 1;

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

}  // namespace

Manuscript::Manuscript(std::string_view written, const Speller& speller,
                       const text::Normalizer& normalizer)
    : text(written) {
  const std::vector<std::string_view> words = unicode::words_in(text);
  units.reserve(words.size() + 1);
  letters.reserve(text.size());
  const std::vector<Note> notes = notes_in(text, words);
  bool after_unspaced = false, is_note = false;
  const auto add = [&](std::string_view part, size_t letters_begin, Unit::Kind kind,
                       bool continues) {
    const auto begin = static_cast<uint32_t>(part.data() - text.data());
    const bool plain = kind == Unit::kPlain;
    const bool runs_on = continues || after_unspaced || speller.words_run_on() ||
                         (!plain && first_script(part) != Script::kSpaced);
    after_unspaced = !plain && last_script(part) != Script::kSpaced;
    const size_t end = units.empty() ? 0 : units.back().text_end;
    const char last = end ? text[end - 1] : '.';
    const bool after_break =
        last == '.' || last == '?' || last == '!' || has_line_break(text.substr(end, begin - end));
    units.push_back({begin, static_cast<uint32_t>(begin + part.size()),
                     static_cast<uint32_t>(letters_begin), kind, continues, runs_on,
                     !plain && has_digit(part), is_note, after_break});
  };
  InterruptPacer pacer;
  for (size_t at = 0; const std::string_view word : words) {
    pacer.count();
    is_note = notes[at++] != Note::kNone;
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
  is_note = false;
  add(text.substr(text.size()), letters.size(), Unit::kMute, false);
}

}  // namespace verbeam::align

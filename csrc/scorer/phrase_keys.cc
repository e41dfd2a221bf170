#include "scorer/phrase_keys.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/fields.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "biasing/phrase_limits.h"
#include "text/readings/normalizer.h"

namespace verbeam {
namespace {

using Forms = std::vector<std::string>;

constexpr size_t kMostReadings = 8;
constexpr size_t kLongestAlwaysSpelled = 3;

bool is_plain(std::string_view phrase) {
  return std::ranges::all_of(
      phrase, [](char byte) { return is_ascii_letter(byte) || byte == '\'' || byte == ' '; });
}

// Words with no acronym, mark or accent among them.
bool is_ordinary(std::string_view phrase) {
  const auto capitals = [](char first, char second) {
    return is_ascii_upper(first) && is_ascii_upper(second);
  };
  return is_plain(phrase) && phrase.find('\'') == phrase.npos &&
         std::ranges::adjacent_find(phrase, capitals) == phrase.end();
}

// `change` gives a word's replacement, or "" to keep it.
template <class Change>
std::string with_words_changed(std::string_view phrase, Change change) {
  std::string changed;
  while (!phrase.empty()) {
    const std::string_view word = pop_field(phrase, ' ');
    const std::string other = change(word);
    changed.append(other.empty() ? word : other).append(phrase.empty() ? "" : " ");
  }
  return changed;
}

// "U.S." is "U S".
std::string initials_in(std::string_view word) {
  std::string letters;
  while (!word.empty()) {
    const char32_t letter = utf8::pop(word);
    if (!word.starts_with('.') || !unicode::is_letter(letter)) return {};
    word.remove_prefix(1);
    if (!letters.empty()) letters += ' ';
    utf8::append(letters, letter);
  }
  return letters.find(' ') == letters.npos ? "" : letters;
}

// "IBM" is "i b m" and "IT" is "i t", where "NASA" is a word. Without a language, any may be
// spelled out.
std::string letters_of_acronym(const text::Language* language, std::string_view word) {
  if (word.size() < 2 || word.size() > kLongestAcronym ||
      !std::ranges::all_of(word, is_ascii_upper)) {
    return {};
  }
  std::string letters;
  for (const char letter : unicode::lower(word))
    letters.append(letters.empty() ? "" : " ") += letter;
  const bool spelled = !language || word.size() <= kLongestAlwaysSpelled ||
                       language->normalizer().readings(word, 1) == Forms{letters};
  return spelled ? letters : "";
}

Forms forms_of(const text::Language* language, const std::string& phrase) {
  if (is_plain(phrase)) {
    Forms forms{phrase};
    std::string spelled = with_words_changed(
        phrase, [&](std::string_view word) { return letters_of_acronym(language, word); });
    if (spelled != phrase) forms.push_back(std::move(spelled));
    return forms;
  }
  Forms forms{unicode::composed(phrase), phrase};
  std::ranges::replace(forms.back(), '-', ' ');
  const text::Normalizer& normalizer =
      language ? language->normalizer() : text::literal_normalizer();
  for (std::string& reading : normalizer.readings(phrase, kMostReadings)) {
    forms.push_back(std::move(reading));
  }
  // For models whose alphabet has no accents.
  for (size_t at = 0, count = forms.size(); at < count; ++at) {
    forms.push_back(unicode::unaccented(forms[at]));
  }
  return forms;
}

// The first few ways to spell each word as the user's lexicon does. None if all are regular.
Forms lexicon_keys(const SearchTables& tables, std::string_view phrase) {
  bool irregular = false;
  for (std::string_view rest = phrase; !rest.empty() && !irregular;) {
    irregular = !tables.irregular_keys(pop_field(rest, ' ')).empty();
  }
  if (!irregular) return {};
  Forms keys{""};
  while (!phrase.empty()) {
    const std::string_view word = pop_field(phrase, ' ');
    const std::string regular = tables.style().key(word);
    std::span<const std::string> choices = tables.irregular_keys(word);
    if (choices.empty()) choices = {&regular, 1};
    Forms longer;
    for (size_t at = 0; at < std::min(kMostReadings, keys.size() * choices.size()); ++at) {
      longer.push_back(keys[at / choices.size()] + ' ' + choices[at % choices.size()]);
    }
    keys = std::move(longer);
  }
  return keys;
}

std::string with_spaced_characters(std::string_view key) {
  std::string spaced;
  for (const char32_t c : utf8::decode(key)) utf8::append(spaced += ' ', c);
  return spaced;
}

}  // namespace

std::vector<std::string> phrase_keys(const SearchTables& tables, std::string_view phrase,
                                     const text::Language* language) {
  const KeyStyle& style = tables.style();
  // The usual case, kept short because a fresh list may come with each call.
  if (is_ordinary(phrase) && style.letter_case != Case::kMixed && tables.lexicon()->spaced() &&
      lexicon_keys(tables, phrase).empty()) {
    return {in_case(phrase, style.letter_case)};
  }
  // Without its stops, "U.S." would be the word "us".
  const bool loses_stops = phrase.find('.') != phrase.npos && style.marks.find('.') == phrase.npos;
  const std::string spoken =
      loses_stops ? with_words_changed(phrase, initials_in) : std::string(phrase);

  Forms forms = forms_of(language, spoken);
  if (style.letter_case == Case::kMixed) {
    for (size_t at = 0, count = forms.size(); at < count; ++at) {
      for (const auto change : {unicode::lower, unicode::capitalized, unicode::titled}) {
        forms.push_back(change(forms[at]));
      }
    }
  }

  Forms keys;
  const auto add = [&](std::string_view loose) {
    std::string key =
        unicode::squeezed(tables.lexicon()->spaced() ? loose : with_spaced_characters(loose));
    if (std::ranges::find(keys, key) == keys.end()) keys.push_back(std::move(key));
  };
  for (const std::string& form : forms) {
    const std::string key = style.key(form);
    add(key);
    if (const std::string parted = tables.parted(key); !parted.empty()) add(parted);
  }
  for (const std::string& key : lexicon_keys(tables, spoken)) add(key);
  return keys;
}

}  // namespace verbeam

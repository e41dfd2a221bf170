#include "search/align/sharing.h"

#include <algorithm>
#include <utility>

namespace verbeam::align {
namespace {

// A number takes with it this many words that were not made out. More are an unsaid passage.
constexpr size_t kMostCompanions = 3;
// More speech than the units can stand for, and so many letters to spare, is an aside.
constexpr size_t kSpareLetters = 12;
// Up to so many letters are compared with what was heard in their place. Two unrelated texts have
// about 40% of their letters in common.
constexpr size_t kMostCompared = 80;
constexpr double kAlike = 0.55;

struct SpokenWord {
  Place place;
  std::string letters;
};

// For fewer spoken words than units, as "a quarter" for "1 / 4". Units overlap only if they must.
void share_frames(std::span<const SpokenWord> words, std::span<const uint32_t> units,
                  std::span<Place> places) {
  Place whole;
  for (const SpokenWord& word : words) whole.add(word.place);
  const uint64_t frames = whole.end_frame - whole.start_frame;
  for (size_t at = 0; at < units.size(); ++at) {
    Place part = whole;
    part.start_frame += frames * at / units.size();
    part.end_frame = std::max<uint32_t>(part.start_frame + 1,
                                        whole.start_frame + frames * (at + 1) / units.size());
    places[units[at]].add(part);
  }
}

// Each unit takes a word, and then more for as long as
// takes(its index, its letters so far, all letters so far, the next word).
template <class Takes>
void share_words(std::span<const SpokenWord> words, std::span<const uint32_t> units,
                 std::span<Place> places, Takes takes) {
  if (words.empty()) return;
  if (words.size() < units.size()) return share_frames(words, units, places);
  for (size_t at = 0, word = 0, said = 0; at < units.size(); ++at) {
    const size_t limit = words.size() - (units.size() - 1 - at);
    const size_t before = said;
    do {
      places[units[at]].add(words[word].place);
      said += words[word++].letters.size();
    } while (word < limit &&
             (at + 1 == units.size() || takes(at, said - before, said, words[word].letters)));
  }
}

bool start_alike(std::string_view one, std::string_view other) {
  return one.substr(0, 2) == other.substr(0, 2);
}

// By their longest common subsequence.
bool are_alike(std::string_view written, std::string_view heard) {
  if (std::max(written.size(), heard.size()) > kMostCompared) return false;
  uint8_t common[kMostCompared + 1] = {};
  for (const char letter : written) {
    for (uint8_t at = 0, diagonal = 0; at < heard.size(); ++at) {
      const uint8_t best =
          letter == heard[at] ? diagonal + 1 : std::max(common[at], common[at + 1]);
      diagonal = std::exchange(common[at + 1], best);
    }
  }
  return 2 * common[heard.size()] >= kAlike * (written.size() + heard.size());
}

std::vector<SpokenWord> words_between(const Speech& speech, uint32_t first, uint32_t last) {
  std::vector<SpokenWord> words;
  for (uint32_t at = first; at < last; ++at) {
    const std::string_view letters = speech.letters_of(at, at + 1);
    if (speech.heard[at].may_start || (words.empty() && !letters.empty())) {
      words.emplace_back().place.guessed = true;
    }
    if (letters.empty()) continue;
    words.back().place.add(speech.heard[at], letters.size());
    words.back().letters += letters;
  }
  std::erase_if(words, [](const SpokenWord& word) { return !word.place.timed(); });
  return words;
}

// The most letters of speech that a unit can stand for. "777" is a long word in German.
size_t most_letters(const Manuscript& script, uint32_t unit) {
  const std::string_view letters = script.letters_of(unit, unit + 1);
  const bool unspellable = script.units[unit].kind == Unit::kUnspellable;
  const bool unread = unspellable || letters.find_first_of("0123456789") != letters.npos;
  if (!unread) return 2 * letters.size();
  return script.text_of(unit).size() * (script.units[unit].has_digits ? 12 : 4);
}

void share_run(const Manuscript& script, const Speech& speech, std::span<const uint32_t> units,
               uint32_t start_frame, uint32_t end_frame, std::span<Place> places) {
  size_t companions = 0, bytes = 0, most = kSpareLetters;
  std::string expected;
  for (const uint32_t unit : units) {
    expected += script.letters_of(unit, unit + 1);
    companions += script.units[unit].kind != Unit::kUnspellable && !script.units[unit].has_digits;
    most += most_letters(script, unit);
    bytes += script.text_of(unit).size();
  }
  const uint32_t first = speech.first_from(start_frame);
  uint32_t last = speech.first_from(end_frame);
  if (last > first && speech.heard[last - 1].end_frame > end_frame) --last;
  const std::string_view heard = speech.letters_of(first, last);
  const size_t letters = heard.size();
  const bool any_speech_will_do = companions < units.size() && companions <= kMostCompanions &&
                                  4 * letters >= expected.size() && letters <= most;
  if (!any_speech_will_do && !are_alike(expected, heard)) return;
  // In proportion to what is written.
  std::vector<size_t> due;
  for (size_t written = 0; const uint32_t unit : units) {
    due.push_back((written += script.text_of(unit).size()) * letters / bytes);
  }
  share_words(words_between(speech, first, last), units, places,
              [&](size_t at, size_t, size_t said, std::string_view next) {
                return said + next.size() / 2 < due[at];
              });
}

}  // namespace

void share_reading(const GraphSources& sources, Graph::Span span, std::span<const Peak> peaks,
                   std::span<Place> places) {
  const Manuscript& script = sources.script;
  if (span.end == span.begin + 1) {
    for (const Peak& peak : peaks) {
      const std::string_view letters = sources.speller.letters(peak.token);
      if (!letters.empty()) places[span.begin].add(peak, letters.size());
    }
    return;
  }
  std::vector<SpokenWord> words;
  bool parted = true;
  for (const Peak& peak : peaks) {
    const std::string_view letters = sources.speller.letters(peak.token);
    parted |= sources.speller.starts_word(peak.token);
    if (letters.empty()) continue;
    if (std::exchange(parted, false)) words.emplace_back();
    words.back().place.add(peak, letters.size());
    words.back().letters += letters;
  }
  std::vector<uint32_t> units;
  for (uint32_t unit = span.begin; unit < span.end; ++unit) {
    if (script.units[unit].kind != Unit::kMute) units.push_back(unit);
  }
  share_words(words, units, places, [&](size_t at, size_t taken, size_t, std::string_view next) {
    const std::string_view own = script.letters_of(units[at], units[at] + 1);
    if (taken + 2 >= own.size()) return false;
    return start_alike(next, own.substr(taken)) ||
           !start_alike(next, script.letters_of(units[at + 1], units[at + 1] + 1));
  });
}

void share_leftovers(const Manuscript& script, const Speech& speech, std::span<Place> places) {
  std::vector<uint32_t> run;
  uint32_t start_frame = 0;
  bool in_spoken_note = false;
  for (uint32_t unit = 0; unit <= script.size(); ++unit) {
    const bool ends = unit == script.size();
    if (!ends && !places[unit].timed()) {
      // A note is read out only if its start is.
      in_spoken_note &= script.units[unit].is_note;
      if (script.units[unit].kind != Unit::kMute && script.units[unit].is_note == in_spoken_note) {
        run.push_back(unit);
      }
      continue;
    }
    if (!run.empty()) {
      const uint32_t end_frame = ends ? speech.emissions.frames : places[unit].start_frame;
      share_run(script, speech, run, start_frame, std::max(start_frame, end_frame), places);
    }
    run.clear();
    if (!ends) start_frame = places[unit].end_frame;
    in_spoken_note = script.units[unit].is_note;
  }
}

}  // namespace verbeam::align

// Spoken words, formatted in a house style as a whole and as live text. After a form feed may come
// a file of replacements. The tagger has random weights, so it chooses all manner of forms.
#include <algorithm>
#include <random>

#include "base/fields.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "fuzz/exercise.h"
#include "fuzz/scratch_folder.h"
#include "lm/checksum.h"
#include "text/format/assembly.h"
#include "text/format/live_text.h"

namespace verbeam::testing {
namespace {

using namespace formatting;
using Chance = std::mt19937_64;

// Loads its network once.
Tagger random_tagger() {
  static const Tagger tagger = [] {
    Tagger read = read_tagger(VERBEAM_ROOT "tests/stored/version-2/tagger-compact");
    read.load_network = [network = read.load_network(read.heads)](const Heads&) { return network; };
    return read;
  }();
  return tagger;
}

FormatterOptions options_for(ReplacementList replacements, Chance& chance) {
  static const auto model = LanguageModel::load(VERBEAM_ROOT "fuzz/inputs/arpa/small.arpa");
  FormatterOptions options;
  options.model = random_tagger;
  options.threads = 1;
  options.itn = chance() % 8;
  options.punctuation = chance() % 4;
  options.casing = chance() % 4;
  options.style = {chance() % 4 > 0, chance() % 2 > 0, std::move(replacements),
                   chance() % 3 ? "en-US" : "en-GB", [] { return model; }};
  return options;
}

// With pauses, and now and then another speaker.
std::vector<TimedWord> timed(std::string_view text, Chance& chance) {
  std::vector<TimedWord> words = TimedText::from_text(std::string(text)).words;
  const bool has_speakers = chance() % 4 == 0;
  double now = 0;
  bool other = false;
  for (TimedWord& word : words) {
    word.start = now += chance() % 6 ? 0 : 1.5;
    word.end = now += 0.25;
    word.boosted = chance() % 16 == 0;
    other ^= chance() % 8 == 0;
    if (has_speakers) word.speaker = other ? "B" : "A";
  }
  return words;
}

void check_words(std::span<const TimedWord> written, double length) {
  double start = 0;
  for (const TimedWord& word : written) {
    assert(!word.text.empty() && utf8::is_valid(word.text));
    assert(start <= word.start.value() && word.start <= word.end && word.end <= length);
    start = *word.start;
  }
}

void exercise_live(const std::shared_ptr<const Formatter>& formatter,
                   std::span<const TimedWord> words, double length, Chance& chance) {
  LiveText live(formatter);
  std::vector<TimedWord> written;
  const auto take = [&](const std::vector<TimedWord>& more) {
    written.insert(written.end(), more.begin(), more.end());
  };
  const auto some = [&](size_t most) { return std::min<size_t>(chance() % most, words.size()); };
  while (!words.empty()) {
    const std::span<const TimedWord> fed = words.first(some(8));
    words = words.subspan(fed.size());
    take(live.feed(fed, words.first(some(3)), chance() % 8 ? 0 : 3));
    if (chance() % 4 == 0) check_words(live.tentative(), length);
    if (chance() % 32 == 0) take(live.finish());
  }
  take(live.finish());
  // A dictated line break waits for a word to stand before.
  assert(live.pending().empty() || formatter->commands);
  check_words(written, length);
}

void exercise_style(std::string_view spoken, std::string_view file, Chance chance) {
  static const ScratchFolder folder;
  ReplacementList replacements;
  if (!file.empty()) {
    folder.write("replacements", file);
    try {
      replacements = read_replacements(folder.path / "replacements");
    } catch (const std::invalid_argument&) {
      return;
    }
  }
  const auto formatter = assemble(options_for(std::move(replacements), chance)).formatter;
  Text plain;
  plain.text = spoken;
  formatter->format({&plain, 1}, 1);
  assert(utf8::is_valid(plain.text));

  const std::vector<TimedWord> words = timed(spoken, chance);
  const double length = words.empty() ? 0 : *words.back().end;
  TimedText whole = TimedText::from_words(words);
  format_timed(*formatter, {&whole, 1}, 1);
  assert(utf8::is_valid(whole.text));
  check_words(whole.words, length);
  exercise_live(formatter, words, length, chance);
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace verbeam;
  std::string_view rest = testing::as_text(data, size);
  const testing::Chance chance(checksum(rest));
  const std::string_view spoken = pop_field(rest, '\f');
  if (!utf8::is_valid(spoken)) return -1;  // as Python's strings always are
  testing::exercise_style(spoken, rest, chance);
  return 0;
}

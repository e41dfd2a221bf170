// Words with a tagger's choices for them, as toy_text.h reads a script: rendered as they are, and
// then formatted with and without the check of values.
#include "base/unicode.h"
#include "base/utf8.h"
#include "fuzz/exercise.h"
#include "lm/checksum.h"
#include "tests/native/toy_text.h"
#include "text/en/readings/english.h"

namespace verbeam::testing {
namespace {

using namespace formatting;

std::string render_best(const std::vector<ScriptRow>& script) {
  std::vector<Tag> tags;
  tags.reserve(script.size());
  std::vector<TaggedWord> words;
  for (const ScriptRow& row : script) {
    words.push_back({row.word, &tags.emplace_back(Tag::parse(row.tags[0])), row.semiotic_class});
  }
  std::vector<uint32_t> order;
  std::vector<WrittenToken> tokens;
  swap_order(words, order);
  render(words, order, tokens);
  uint32_t first = 0;
  for (const WrittenToken& token : tokens) {
    assert(first <= token.first && token.first < token.last && token.last <= words.size());
    first = token.first;
  }
  return join(tokens);
}

void exercise_readings(std::string_view written, uint64_t variant) {
  const text::Normalizer& readings = text::english();
  assert(utf8::is_valid(readings.normalize(written)));
  for (const std::string& reading : readings.readings(written, 3)) assert(utf8::is_valid(reading));
  for (const text::SpokenSpan& span : readings.sample(written, 0.5, variant)) {
    assert(utf8::is_valid(span.written) && utf8::is_valid(span.spoken));
  }
}

void exercise_formatter(const std::vector<ScriptRow>& script, uint64_t variant) {
  FormatterOptions options;
  options.check = variant & 7;
  options.punctuation = variant >> 3 & 3;
  options.casing = variant >> 5 & 3;
  Text text;
  text.text = spoken_text(script);
  const size_t stretches = unicode::words_in(text.text).size();
  if (variant >> 7 & 1) {
    for (uint32_t i = 0; i < stretches; ++i) {
      text.origins.push_back({i, i + 1, (variant >> (32 + i % 32) & 1) * 0.6f, i == 2});
    }
    if (variant >> 8 & 1) {
      text.explanation.emplace();
    } else if (variant >> 9 & 1) {
      text.frozen = std::min<size_t>(variant >> 10 & 3, stretches), text.open_ended = true;
    }
  }
  scripted_formatter(script, options)->format({&text, 1}, 1);
  assert(utf8::is_valid(text.text));
  assert(text.origins.empty() || text.origins.size() == unicode::words_in(text.text).size());
  for (const Origin& origin : text.origins) {
    assert(origin.first < origin.last && origin.last <= stretches);
  }
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace verbeam::testing;
  const std::string_view text = as_text(data, size);
  if (!verbeam::utf8::is_valid(text)) return -1;  // as Python's strings always are
  const std::vector<ScriptRow> script = parse_script(text);
  const uint64_t variant = verbeam::checksum(text);
  exercise_readings(render_best(script), variant);
  exercise_formatter(script, variant);
  return 0;
}

// A text to align. After a form feed may come what was said instead of its usual reading, and after
// another a token file, whose tokens then say it.
#include <algorithm>

#include "base/fields.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "fuzz/exercise.h"
#include "lexicon/search_tables.h"
#include "lexicon/token_file.h"
#include "lm/checksum.h"
#include "search/align/aligner.h"
#include "tests/native/toy_speech.h"
#include "text/language.h"
#include "text/readings/normalizer.h"

namespace verbeam::testing {
namespace {

// A frame for the longest token that spells the next bytes, beside a rival, and a blank after it.
std::vector<float> logits_saying(std::string_view said, const TokenSet& tokens, uint64_t variant) {
  std::vector<float> logits;
  const auto say = [&](size_t token) {
    logits.resize(logits.size() + tokens.size(), -12);
    const std::span frame = std::span(logits).last(tokens.size());
    frame[(variant + logits.size() / tokens.size() * 7) % tokens.size()] = -3;
    frame[token] = -0.25;
  };
  while (!said.empty()) {
    size_t best = tokens.blank, longest = 0;
    for (size_t token = 0; token < tokens.size(); ++token) {
      const Piece& piece = tokens.pieces[token];
      const size_t length = piece.starts_word + piece.text.size();
      if (length <= longest || (piece.starts_word && said[0] != ' ')) continue;
      if (said.substr(piece.starts_word).starts_with(piece.text)) best = token, longest = length;
    }
    say(best);
    say(tokens.blank);
    said.remove_prefix(std::max<size_t>(longest, 1));
  }
  return logits;
}

void check_alignment(const Transcript& found, std::string_view text, size_t frames) {
  const auto given = unicode::words_in(utf8::without_byte_order_mark(text));
  assert(found.words.size() == given.size());
  uint32_t start = 0;
  for (size_t at = 0; at < given.size(); ++at) {
    const Word& word = found.words[at];
    assert(found.text_of(word) == given[at]);
    if (word.start_frame == kUntimed) continue;
    assert(start <= word.start_frame && word.start_frame < word.end_frame);
    assert(word.end_frame <= frames && !std::isnan(word.log_odds));
    start = word.start_frame;
  }
}

void exercise_aligner(std::string_view text, std::string_view said, std::string_view token_file,
                      uint64_t variant) {
  std::optional<TokenSet> tokens;
  std::optional<SearchTables> tables;
  std::optional<Decoder> decoder;
  try {
    tokens = token_file.empty() ? letter_set()
                                : TokenSet(parse_tokens("tokens", token_file, false), {}, {});
    tables.emplace(Sources{*tokens, nullptr, "", nullptr, false});
    decoder.emplace(tables->lexicon(), usual_settings());
  } catch (const std::invalid_argument&) {
    return;
  }
  const std::string reading = text::find_language("en")->normalizer().normalize(text);
  const std::string spoken = " " + (said.empty() ? unicode::lower(reading) : std::string(said));
  const std::vector<float> logits = logits_saying(spoken.substr(0, 600), *tokens, variant);
  const Emissions emissions = emissions_of(logits, tokens->size());
  try {
    const Transcript found = Aligner(*decoder, *tables, 0.02).align({emissions, text});
    check_alignment(found, text, emissions.frames);
  } catch (const ScriptMismatch&) {
  } catch (const std::invalid_argument&) {
    // Words full of the first token make that look like the blank.
    assert(tokens->blank_is_guess);
  }
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace verbeam;
  std::string_view rest = testing::as_text(data, size);
  const uint64_t variant = checksum(rest);
  const std::string_view text = pop_field(rest, '\f'), said = pop_field(rest, '\f');
  if (!utf8::is_valid(text)) return -1;  // as Python's strings always are
  testing::exercise_aligner(text, said, rest, variant);
  return 0;
}

// A lexicon file. After a form feed may come a token file, and after another a boost file.
#include "base/fields.h"
#include "fuzz/exercise.h"
#include "lexicon/token_file.h"
#include "lm/checksum.h"
#include "scorer/boost_list.h"
#include "search/settings.h"
#include "tests/native/toy_speech.h"

namespace verbeam::testing {
namespace {

// Says the first few words, each token beside a rival.
void exercise_decoding(const Decoder& decoder, const TokenSet& tokens, const Spellings& spellings,
                       const Boost* boost, uint64_t variant) {
  std::vector<float> logits;
  const auto say = [&](size_t token) {
    logits.resize(logits.size() + tokens.size(), -30);
    const std::span frame = std::span(logits).last(tokens.size());
    frame[(variant + logits.size() / tokens.size() * 7) % tokens.size()] = -2;
    frame[token] = -0.25;
  };
  for (size_t index = 0; index < std::min<size_t>(spellings.size(), 4); ++index) {
    for (const uint32_t token : spellings.tokens(index)) say(token);
    say(tokens.blank);
  }
  logits.resize(std::min(logits.size(), 40 * tokens.size()));
  const Emissions emissions = emissions_of(logits, tokens.size());
  try {
    for (const Transcript& found : decoder.decode({emissions, boost}, variant & 7 ? 1 : 2)) {
      check_transcript(found, emissions.frames);
    }
  } catch (const std::invalid_argument&) {
    // Words full of the first token make that look like the blank.
    assert(tokens.blank_is_guess);
  }
}

void exercise_files(std::string_view files) {
  static const TokenSet letters = letter_set();
  static const auto model = LanguageModel::load(VERBEAM_ROOT "fuzz/inputs/arpa/small.arpa");
  const uint64_t variant = checksum(files);
  const std::string_view lexicon_file = pop_field(files, '\f'), token_file = pop_field(files, '\f');
  std::optional<TokenSet> listed;
  std::shared_ptr<Spellings> spellings;
  std::optional<Decoder> decoder;
  std::shared_ptr<Boost> boost;
  try {
    if (!token_file.empty()) listed = TokenSet(parse_tokens("tokens", token_file, false), {}, {});
    const TokenSet& tokens = listed ? *listed : letters;
    spellings = std::make_shared<Spellings>("lexicon", tokens);
    spellings->parse(lexicon_file);
    spellings->check();
    const SearchTables tables({tokens, variant >> 3 & 1 ? model : nullptr, "lm", spellings, false});
    const SettingValues given{{"open_vocabulary", variant >> 4 & 1}, {"beam_size", 8}};
    decoder.emplace(tables.lexicon(), settings_for(given, tables, Backend::kCpu));
    if (!files.empty())
      boost = BoostList(decoder->scorer(), tables, parse_phrases("boost", files)).boost;
  } catch (const std::invalid_argument&) {
    return;
  }
  exercise_decoding(*decoder, listed ? *listed : letters, *spellings, boost.get(), variant);
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  verbeam::testing::exercise_files(verbeam::testing::as_text(data, size));
  return 0;
}

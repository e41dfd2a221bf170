// ARPA text, from memory and as a pipe or a decompressor gives it: in pieces, of unknown size.
#include "fuzz/exercise.h"
#include "lm/language_model.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace verbeam;
  const std::string_view text = testing::as_text(data, size);
  const bool loads = testing::exercise_model_file(text);
  try {
    LanguageModel::read("pipe", testing::in_pieces(text));
    assert(loads);
  } catch (const std::invalid_argument&) {
    assert(!loads);
  }
  return 0;
}

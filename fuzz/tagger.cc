// A compact tagger's folder: tagger.json, vocab.txt, mixed_case.txt and model.safetensors, in that
// order, with a NUL after each but the last.
#include "base/fields.h"
#include "base/utf8.h"
#include "fuzz/exercise.h"
#include "fuzz/scratch_folder.h"
#include "text/format/assembly.h"
#include "text/format/live_text.h"

namespace verbeam::testing {
namespace {

using namespace formatting;

void exercise(const std::shared_ptr<const Formatter>& formatter) {
  TimedText text = TimedText::from_text("we paid twenty five dollars on may third and é 語 too");
  LiveText live(formatter);
  live.feed(text.words);
  live.finish();
  assert(live.pending().empty());
  format_timed(*formatter, {&text, 1}, 1);
  assert(utf8::is_valid(text.text));
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace verbeam;
  static const testing::ScratchFolder folder;
  std::string_view rest = testing::as_text(data, size);
  for (const char* name : {"tagger.json", "vocab.txt", "mixed_case.txt"}) {
    folder.write(name, pop_field(rest, '\0'));
  }
  folder.write("model.safetensors", rest);

  formatting::FormatterOptions options;
  options.model = [] { return formatting::read_tagger(folder.path); };
  for (const bool check : {true, false}) {
    options.check = check;
    std::shared_ptr<const formatting::Formatter> formatter;
    try {
      formatter = assemble(options).formatter;
    } catch (const std::invalid_argument&) {
      continue;
    }
    testing::exercise(formatter);
  }
  return 0;
}

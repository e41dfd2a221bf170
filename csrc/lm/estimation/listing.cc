#include "lm/estimation/listing.h"

#include <charconv>

#include "base/interrupt.h"
#include "lm/compiled_file.h"
#include "lm/estimation/key_search.h"
#include "lm/fields.h"
#include "lm/kenlm_file.h"
#include "lm/packed_file.h"

namespace verbeam {
namespace {

// False at the end of the file.
bool read_more(const ByteSource& file, std::string& bytes) {
  constexpr size_t kBlockBytes = 1 << 18;
  check_interrupt();
  const size_t size = bytes.size();
  bytes.resize(size + kBlockBytes);
  bytes.resize(size + file(bytes.data() + size, kBlockBytes));
  return bytes.size() > size;
}

// The file has loaded, so it is well formed, and only its headings and words need reading.
void list_arpa(const LanguageModel& model, const ByteSource& file, std::string unread,
               const NgramVisitor& visit) {
  Vocabulary words;
  std::vector<WordId> ids{kUnknownWord}, ngram;
  for (WordId id = 1; id < model.view().word_count; ++id) {
    if (words.add(model.word(id)) == ids.size()) ids.push_back(id);
  }
  const auto read_line = [&](std::string_view line) {
    const std::string_view first = take_field(line);
    if (first.starts_with('\\')) {
      size_t n = 0;
      std::from_chars(first.data() + 1, first.data() + first.size(), n);
      ngram.resize(n > 1 && n <= model.view().order ? n : 0);
    } else if (!first.empty() && !ngram.empty()) {
      for (WordId& id : ngram) {
        const WordId found = words.find(take_word(line));
        if (found == kNoWord) reject("the file has changed since it was loaded");
        id = ids[found];
      }
      visit(ngram);
    }
  };
  do {
    size_t begin = 0;
    for (size_t end; (end = unread.find('\n', begin)) != unread.npos; begin = end + 1) {
      read_line(std::string_view(unread).substr(begin, end - begin));
    }
    unread.erase(0, begin);
  } while (read_more(file, unread));
}

}  // namespace

void list_ngrams(const LanguageModel& model, const ByteSource& file, int threads,
                 const NgramVisitor& visit) {
  std::string bytes;
  while (file && bytes.size() < kKenlmMagic.size() + kPackedMagic.size() && read_more(file, bytes))
    continue;
  if (bytes.starts_with(kPackedMagic)) {
    while (read_more(file, bytes)) continue;
    list_packed(bytes, visit);
  } else if (file && !bytes.starts_with(kCompiledMagic) && !bytes.starts_with(kKenlmMagic)) {
    list_arpa(model, file, std::move(bytes), visit);
  } else {
    const NgramSet found = search_keys(model, threads);
    for (size_t n = 2; n <= found.order(); ++n) {
      for (uint32_t index = 0; index < found.size(n); ++index) visit(found.words(n, index));
    }
  }
}

}  // namespace verbeam

#include "text/en/common_words.h"

#include "base/fields.h"
#include "lm/vocabulary.h"

namespace verbeam::text {

size_t english_rank(std::string_view word) {
  static const Vocabulary ranked = [] {
    std::string_view rest =
#include "text/en/common_words.inc"
        ;
    Vocabulary words;
    while (!rest.empty()) words.add(pop_field(rest, ' '));
    return words;
  }();
  const WordId id = ranked.find(word);
  return id == kNoWord ? 0 : id;
}

}  // namespace verbeam::text

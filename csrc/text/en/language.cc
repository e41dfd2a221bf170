#include "text/language.h"

#include "base/unicode.h"
#include "text/en/common_words.h"
#include "text/en/grammar.h"
#include "text/en/readings/english.h"
#include "text/en/style/style.h"

namespace verbeam::text {
namespace {

class English : public Language {
 public:
  const formatting::Grammar& grammar() const override { return formatting::english_grammar(); }
  const formatting::Conventions& conventions(std::string_view locale) const override {
    return formatting::en::conventions_of(locale);
  }
  const Normalizer& normalizer() const override { return english(); }
  size_t rank_of(std::string_view word) const override { return english_rank(word); }
};

}  // namespace

const Language* find_language(std::string_view tag) {
  static const English language;
  return unicode::lower(tag.substr(0, tag.find_first_of("-_"))) == "en" ? &language : nullptr;
}

}  // namespace verbeam::text

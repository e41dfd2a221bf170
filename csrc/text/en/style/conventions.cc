#include "base/error.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "text/en/style/style.h"

namespace verbeam::formatting::en {
namespace {

class EnglishConventions : public Conventions {
 public:
  explicit EnglishConventions(bool british) : british_(british), commands_(en::commands(british)) {}

  std::span<const Command> commands() const override { return commands_; }
  bool is_determiner(std::string_view key) const override { return en::is_determiner(key); }
  float evidence_of_words(const Command& command, std::span<const std::string_view> before,
                          std::string_view after, bool is_alone) const override {
    return en::evidence_of_words(command, before, after, is_alone);
  }

  bool is_filler(std::span<const HeardWord> words, size_t at) const override {
    return en::is_filler(words, at);
  }
  Repeat repeat(std::span<const HeardWord> words, size_t first, size_t size) const override {
    return en::repeat(words, first, size);
  }

  bool differs_from_grammar() const override { return british_; }
  void localize(std::vector<Candidate>& chosen, std::span<const HeardWord> words,
                size_t first_free) const override {
    if (british_) write_as_in_britain(chosen, words, first_free);
  }

 private:
  bool british_;
  std::vector<Command> commands_;
};

}  // namespace

const Conventions& conventions_of(std::string_view locale) {
  // They last as long as the process, since a thread may still be formatting as it exits.
  static const auto *american = new EnglishConventions(false),
                    *british = new EnglishConventions(true);
  const std::string name = unicode::lower(locale);
  if (is_among(name, {"en-us", "en_us"})) return *american;
  if (is_among(name, {"en-gb", "en_gb"})) return *british;
  reject("there is no locale ", in_quotes(locale), ": the locales are en-US and en-GB");
}

}  // namespace verbeam::formatting::en

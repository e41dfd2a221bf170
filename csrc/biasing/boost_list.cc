#include "biasing/boost_list.h"

#include <deque>
#include <unordered_set>

#include "base/byte_order_mark.h"
#include "base/interrupt.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "biasing/phrase_keys.h"
#include "biasing/phrase_limits.h"

namespace verbeam {

BoostList::BoostList(const Decoder& decoder, const SearchTables& tables,
                     std::span<const Phrase> phrases) {
  std::deque<std::string> strings;  // the specs point into it
  std::vector<PhraseSpec> specs, derived;
  specs.reserve(phrases.size());
  const text::Language* language = text::find_language(text::kDefaultLanguage);
  InterruptPacer pacer;
  for (const Phrase& phrase : phrases) {
    pacer.count(phrase.text.size());
    const std::string& text =
        strings.emplace_back(unicode::squeezed(without_byte_order_mark(phrase.text)));
    if (text.empty()) continue;
    const std::string spoken = unicode::squeezed(phrase.spoken);
    const auto spec_of = [&](std::string& key) -> PhraseSpec {
      return {text, strings.emplace_back(std::move(key)), static_cast<float>(phrase.weight)};
    };
    std::vector<std::string> keys = phrase_keys(tables, spoken.empty() ? text : spoken, language);
    specs.push_back(spec_of(keys.front()));
    for (std::string& key : std::span(keys).subspan(1)) {
      if (!is_too_long(key)) derived.push_back(spec_of(key));
    }
  }
  // Of equal keys the first counts, and that must be the one that the user wrote.
  specs.insert(specs.end(), derived.begin(), derived.end());
  boost = decoder.compile_boost(specs);

  const std::vector<uint32_t>& failed = boost->unspellable();
  if (failed.empty()) return;
  std::unordered_set<std::string_view> left_out;
  for (const uint32_t index : failed) left_out.insert(specs[index].text);
  for (size_t index = 0, next = 0; index < specs.size(); ++index) {
    if (next < failed.size() && failed[next] == index) {
      ++next;
    } else {
      left_out.erase(specs[index].text);
    }
  }
  for (const uint32_t index : failed) {
    if (left_out.erase(specs[index].text)) unspellable.emplace_back(specs[index].text);
  }
}

std::string BoostList::warning() const {
  if (unspellable.empty()) return {};
  const std::vector<std::string_view> texts(unspellable.begin(), unspellable.end());
  return concatenate("the tokens cannot spell ", texts.size(), " of the boosted phrases, such as ",
                     examples_of(texts), "; give each a spoken form");
}

}  // namespace verbeam

#include "scorer/boost_list.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <unordered_set>

#include "base/interrupt.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "biasing/phrase_case.h"
#include "biasing/phrase_limits.h"
#include "scorer/phrase_keys.h"

namespace verbeam {

BoostList::BoostList(const Scorer& scorer, const SearchTables& tables,
                     std::span<const Phrase> phrases) {
  std::deque<std::string> strings;  // the specs point into it
  std::vector<PhraseSpec> specs, derived;
  specs.reserve(phrases.size());
  const Rarity rarity = scorer.rarity();
  const bool all_in_capitals = is_all_in_capitals(phrases);
  // For each spec, the phrase as the user wrote it.
  std::vector<std::string_view> names, derived_names;
  InterruptPacer pacer;
  for (const Phrase& phrase : phrases) {
    pacer.count(phrase.text.size());
    const std::string& text =
        strings.emplace_back(unicode::squeezed(utf8::without_byte_order_mark(phrase.text)));
    if (text.empty()) continue;
    const std::string spoken = unicode::squeezed(phrase.spoken);
    const bool quiet =
        spoken.empty() && (all_in_capitals || hides_ordinary_word(text, rarity) ||
                           (tables.lexicon()->cased() && is_word_or_name(text, rarity)));
    const auto spec_of = [&](std::string& key) -> PhraseSpec {
      const std::string& written =
          quiet ? strings.emplace_back(without_capitals(tables, text, key)) : text;
      return {written, strings.emplace_back(std::move(key)), static_cast<float>(phrase.weight)};
    };
    std::vector<std::string> keys =
        phrase_keys(tables, spoken.empty() ? text : spoken, scorer.language());
    // Where capitals mean something, "IT" is its letters alone.
    const auto is_spelled = [](std::string_view key) { return key.find(' ') != key.npos; };
    if (quiet && !all_in_capitals && std::ranges::any_of(keys, is_spelled)) {
      std::erase_if(keys, std::not_fn(is_spelled));
    }
    specs.push_back(spec_of(keys.front()));
    names.push_back(text);
    for (std::string& key : std::span(keys).subspan(1)) {
      if (is_too_long(key)) continue;
      derived.push_back(spec_of(key));
      derived_names.push_back(text);
    }
  }
  // Of equal keys the first counts, and that must be the one that the user wrote.
  specs.insert(specs.end(), derived.begin(), derived.end());
  names.insert(names.end(), derived_names.begin(), derived_names.end());
  boost = scorer.compile_boost(specs);

  const std::vector<uint32_t>& failed = boost->unspellable();
  if (failed.empty()) return;
  std::unordered_set<std::string_view> left_out;
  for (const uint32_t index : failed) left_out.insert(names[index]);
  for (size_t index = 0, next = 0; index < specs.size(); ++index) {
    if (next < failed.size() && failed[next] == index) {
      ++next;
    } else {
      left_out.erase(names[index]);
    }
  }
  for (const uint32_t index : failed) {
    if (left_out.erase(names[index])) unspellable.emplace_back(names[index]);
  }
}

std::string BoostList::warning() const {
  if (unspellable.empty()) return {};
  const std::vector<std::string_view> texts(unspellable.begin(), unspellable.end());
  return concatenate("the tokens cannot spell ", texts.size(), " of the boosted phrases, such as ",
                     examples_of(texts), "; give each a spoken form");
}

}  // namespace verbeam

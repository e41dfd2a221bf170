#include "text/format/replacements.h"

#include "base/error.h"
#include "base/fields.h"
#include "base/interrupt.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "text/format/rewriter.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kMostPhraseBytes = 1000;

// The spelling's words share the spoken ones evenly, so that their times follow one another.
std::vector<WrittenToken> in_tokens(std::string_view spelling, size_t spoken) {
  std::vector<WrittenToken> tokens;
  while (!spelling.empty()) {
    const std::string_view text = unicode::trimmed(pop_field(spelling, ' '));
    if (!text.empty()) tokens.push_back({std::string(text), 0, 0, false});
  }
  for (size_t i = 0; i < tokens.size(); ++i) {
    tokens[i].first = static_cast<uint32_t>(i * spoken / tokens.size());
    tokens[i].last =
        std::max(static_cast<uint32_t>((i + 1) * spoken / tokens.size()), tokens[i].first + 1);
  }
  return tokens;
}

}  // namespace

Replacements::Replacements(const ReplacementList& list) {
  for (const auto& [spoken, written] : list) {
    const std::string_view spelling = unicode::trimmed(written);
    const Passage phrase(spoken, {}, 0, nullptr);
    if (phrase.words.empty())
      reject("the replacement ", in_quotes(written), " has no spoken words");
    if (spelling.empty())
      reject("the replacement for ", in_quotes(spoken), " is empty or only white space");
    if (phrase.words.size() > kLongestSpan || spoken.size() > kMostPhraseBytes) {
      reject("a phrase to replace may have ", kLongestSpan, " words and ", kMostPhraseBytes,
             " bytes, and ", in_quotes(spoken), " has more");
    }
    const size_t number = index_.add(phrase.words, spellings_.size());
    if (number == spellings_.size()) spellings_.emplace_back(spelling);
    if (spellings_[number] != spelling) {
      reject(in_quotes(spoken), " has two replacements: ", in_quotes(spellings_[number]), " and ",
             in_quotes(spelling));
    }
  }
}

Replacements::Found Replacements::find(std::span<const PassageWord> words,
                                       const Grammar* grammar) const {
  // "three m" is not in "twenty three m".
  std::vector<Gap> gaps;
  const auto cuts_number = [&](size_t first, size_t last) {
    if (!grammar) return false;
    if (gaps.empty()) gaps = grammar->gaps(as_heard(words));
    return (first > 0 && gaps[first - 1].tied) || gaps[last - 1].tied;
  };
  Found found{{}, words.size()};
  InterruptPacer pacer;
  for (size_t at = 0; at < words.size(); ++at) {
    pacer.count();
    if (words[at].frozen) continue;
    const PhraseIndex::Match match = index_.longest_at(words, at);
    if (match.may_grow) found.first_waiting = std::min(found.first_waiting, at);
    if (!match.last || cuts_number(at, match.last)) continue;
    found.matches.emplace_back(at, match);
    at = match.last - 1;
  }
  return found;
}

std::vector<bool> Replacements::covered(std::span<const PassageWord> words,
                                        const Grammar* grammar) const {
  std::vector<bool> covered(words.size());
  for (const auto& [first, match] : find(words, grammar).matches)
    std::fill(covered.begin() + first, covered.begin() + match.last, true);
  return covered;
}

void Replacements::apply(Passage& passage, size_t count, const Grammar* grammar,
                         bool open_ended) const {
  const std::span<PassageWord> words = std::span(passage.words).first(count);
  const Found found = find(words, grammar);
  for (size_t at = found.first_waiting; open_ended && at < words.size(); ++at)
    words[at].unbroken = true;
  std::vector<Rewriting> rewritings;
  for (const auto& [first, match] : found.matches) {
    for (size_t at = first; at < match.last; ++at) words[at].replaced = true;
    const std::string spelling = spellings_[match.phrase] + std::string(match.possessive);
    // The tagger would give "Dr" the dot that the user has left out.
    const bool is_abbreviation =
        grammar && match.last < words.size() && grammar->is_abbreviation(letters::lower(spelling));
    if (spelling.ends_with('!') || spelling.ends_with('?') || is_abbreviation)
      words[match.last - 1].mark_cost = kNoMarkCost;
    rewritings.push_back({first, match.last, in_tokens(spelling, match.last - first), nullptr});
  }
  put_written(passage, rewritings, false);
}

}  // namespace verbeam::formatting

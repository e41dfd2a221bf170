#include "biasing/rarity.h"

#include <algorithm>
#include <cmath>

#include "base/ascii.h"
#include "base/fields.h"
#include "base/trie.h"
#include "base/unicode.h"
#include "biasing/boost_view.h"

namespace verbeam {
namespace {

// Zipf's law: a word's share of a text is about this over its rank.
constexpr float kShareOfFirst = 0.1f;

}  // namespace

Rarity::Rarity(const Lexicon& lexicon, RankOf rank_of)
    : lexicon_(lexicon), rank_of_(std::move(rank_of)) {}

float Rarity::log10(std::string_view key) const {
  const bool is_lower = std::ranges::all_of(key, is_ascii_lower);
  const std::string lowered = is_lower ? "" : unicode::lower(key);
  float listed = 0;
  for (std::string_view rest = is_lower ? key : lowered; !rest.empty();) {
    listed += log10_in_language(pop_field(rest, ' '));
  }
  return std::max(listed, log10_in_lm(key));
}

float Rarity::log10_in_language(std::string_view word) const {
  const size_t rank = rank_of_ ? rank_of_(word) : 0;
  return rank ? std::log10(kShareOfFirst / static_cast<float>(rank)) : -INFINITY;
}

bool Rarity::is_ordinary(std::string_view word) const {
  if (rank_of_) return rank_of_(word) > 0;
  return std::max(log10_in_lm(word), log10_in_lm(unicode::upper(word))) >= kOrdinaryLog10;
}

float Rarity::log10_in_lm(std::string_view key) const {
  if (!lexicon_.lm() || lexicon_.lm_scores_tokens()) return -INFINITY;
  const LexiconView& lexicon = lexicon_.view();
  WordId words[kMaxPhraseWords];
  uint32_t count = 0, context = 0;
  float total = 0;
  for (; !key.empty() && count < kMaxPhraseWords; ++count) {
    const NodeId node = find_node(lexicon.trie, pop_field(key, ' '));
    const uint32_t entry = node == kNoNode ? kNoValue : lexicon.trie.nodes[node].value;
    words[count] = entry == kNoValue ? kUnknownWord : lexicon.entry(entry).lm_word;
    if (words[count] == kUnknownWord) return -INFINITY;
    const WordScore scored =
        lexicon_.lm()->view().score(WordsBefore{words + count}, context, words[count]);
    total += scored.log10;
    context = scored.next.length;
  }
  return total;
}

}  // namespace verbeam

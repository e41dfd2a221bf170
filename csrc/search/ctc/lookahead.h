#pragma once

#include <span>

#include "scorer/cached_lm.h"
#include "search/rules.h"

namespace verbeam {

// The CPU search often waits for the trie and the LM, so this starts to fetch what the beam will
// need for its next token. GCC would drop a call that only prefetches, so it must be inlined.
VERBEAM_HD void fetch_ahead(const Rules& rules, const CachedLm& lm, const Step* steps,
                            std::span<const Hypothesis> beam, uint32_t next_token) {
  const LexiconView& lexicon = rules.lexicon;
  const Token& token = lexicon.tokens[next_token];
  if (!token.starts_word && token.key.size) {
    for (const Hypothesis& from : beam) {
      const NodeId node = from.state.node == kOffTrie ? kRoot : from.state.node;
      prefetch(&lexicon.trie.nodes[lexicon.trie.nodes[node].base + lexicon.bytes[token.key.begin]]);
    }
  } else if (token.starts_word && rules.lm.order && !rules.lm_scores_tokens) {
    for (const Hypothesis& from : beam) {
      if (from.state.node == kRoot) continue;
      const uint32_t entry = open_entry(rules, from.state);
      lm.prepare(from.state, History{steps, from.scored_step},
                 entry == kNoValue ? kUnknownWord : lexicon.entry(entry).lm_word);
    }
  }
}

}  // namespace verbeam

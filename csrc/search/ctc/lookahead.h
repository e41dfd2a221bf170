#pragma once

#include <utility>
#include <vector>

#include "scorer/cached_lm.h"
#include "search/beam.h"

namespace verbeam {

// The CPU search mostly waits for the trie and the LM. A few frames pass between one best token and
// the next, which is time enough to fetch what the next will need.
class Lookahead {
 public:
  void start(const Rules& rules, const PrunedView& pruned) {
    const bool has_words = rules.lexicon.trie.nodes[kRoot].base != 0;
    const size_t frames = has_words ? pruned.frames : 0;
    if (onsets_.size() <= frames) onsets_.resize(frames + 1);
    Onset* end = next_ = onsets_.data();
    uint32_t before = kNoToken;
    for (uint32_t t = 0, begin = 0; t < frames; begin = pruned.ends[t++]) {
      const uint32_t token = pruned.survivors[begin].token;
      *end = {t, token};
      end += (token != rules.lexicon.blank) & (token != std::exchange(before, token));
    }
    *end = {UINT32_MAX, rules.lexicon.blank};
  }

  // GCC would drop a call that only prefetches, so this must be inlined.
  VERBEAM_HD void after_frame(const Rules& rules, size_t frame, const Beam& beam,
                              const CachedLm& lm) {
    if (next_->frame > frame) return;
    while (next_->frame <= frame) ++next_;
    const LexiconView& lexicon = rules.lexicon;
    const Token& token = lexicon.tokens[next_->token];
    if (!token.starts_word && token.key.size) {
      for (const Hypothesis& from : beam.hypotheses) {
        const NodeId node = from.state.node == kOffTrie ? kRoot : from.state.node;
        prefetch(
            &lexicon.trie.nodes[lexicon.trie.nodes[node].base + lexicon.bytes[token.key.begin]]);
      }
    } else if (token.starts_word && rules.lm.order && !rules.lm_scores_tokens) {
      for (const Hypothesis& from : beam.hypotheses) {
        if (from.state.node == kRoot) continue;
        const uint32_t entry = open_entry(rules, from.state);
        lm.prepare(from.state, History{beam.steps.data(), from.scored_step},
                   entry == kNoValue ? kUnknownWord : lexicon.entry(entry).lm_word);
      }
    }
  }

  // After an outsized input.
  void shrink() {
    if (onsets_.size() > kKeptFrames) onsets_ = std::vector<Onset>();
  }

 private:
  static constexpr size_t kKeptFrames = 1 << 18;
  // A frame whose best token adds to the text.
  struct Onset {
    uint32_t frame, token;
  };

  std::vector<Onset> onsets_;
  Onset* next_ = nullptr;
};

}  // namespace verbeam

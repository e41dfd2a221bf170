#pragma once

#include "base/score.h"
#include "base/trie_view.h"

namespace verbeam {

// An Aho-Corasick automaton over the phrases' bytes, with a space after each word. Phrases match
// from the start of a word only: kRoot is a word's start and kNoNode is inside a word that
// matches nothing.
//
// A partial match earns nothing, so it has nothing to give back and cannot push out the other
// hypotheses. It is only allowed to lag behind them.
struct BoostNode {
  NodeId fallback;  // the longest shorter match
  Score allowance;  // how much further than others a hypothesis here may lag
  Score threat;     // what a suppressed phrase may still cost a hypothesis here
  Score bonus;      // of all the phrases that end here
  uint32_t phrase;  // the longest favoured phrase that ends here, or kNoValue
  uint32_t words;   // complete in this match
};

struct BoostPhrase {
  uint32_t first_relief, word_count;
};

inline constexpr uint32_t kMaxPhraseWords = 31;

struct BoostState {
  NodeId node;
  uint32_t relieved;  // a bit for each word of the match that has had its relief, the last lowest
};

struct BoostView {
  TrieView trie;  // null without boosting
  const BoostNode* nodes = nullptr;
  const BoostPhrase* phrases = nullptr;
  // For each word of each phrase, what lifts it from a rare or unknown word to an ordinary one.
  const Score* reliefs = nullptr;
  uint32_t phrase_count = 0, relief_count = 0;
  float token_margin = 0;  // tokens this far below a frame's best may advance a match

  VERBEAM_HD bool active() const { return nodes != nullptr; }

  VERBEAM_HD NodeId advance(NodeId node, uint8_t byte) const {
    for (; node != kNoNode; node = nodes[node].fallback) {
      if (const NodeId child = trie.child(node, byte); child != kNoNode) return child;
    }
    return byte == ' ' ? kRoot : kNoNode;
  }

  // Leaves matches that cannot go on, so that equal futures have equal states.
  VERBEAM_HD NodeId resume(NodeId node) const {
    while (node != kRoot && trie.nodes[node].base == 0) node = nodes[node].fallback;
    return node;
  }

  // Ends the current word and returns what the phrases that end with it earn. A word that the
  // LM did not charge for needs no relief.
  VERBEAM_HD Score end_word(BoostState& state, bool needs_no_relief) const {
    const NodeId end = advance(state.node, ' ');
    const BoostNode& node = nodes[end];
    Score earned = node.bonus;
    uint32_t relieved = state.relieved << 1 | uint32_t{needs_no_relief};
    if (node.phrase != kNoValue) {
      const BoostPhrase phrase = phrases[node.phrase];
      for (uint32_t back = 0; back < phrase.word_count; ++back) {
        const Score relief = reliefs[phrase.first_relief + phrase.word_count - 1 - back];
        if (!(relieved >> back & 1)) earned += relief;
      }
      relieved |= (1u << phrase.word_count) - 1;
    }
    state.node = resume(end);
    state.relieved = relieved & ((1u << nodes[state.node].words) - 1);
    return earned;
  }

  VERBEAM_HD Score allowance(NodeId node) const {
    return node == kNoNode ? 0 : nodes[node].allowance;
  }

  VERBEAM_HD Score threat(NodeId node) const { return node == kNoNode ? 0 : nodes[node].threat; }
};

}  // namespace verbeam

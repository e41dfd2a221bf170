#include "biasing/boost.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/fields.h"
#include "biasing/gain.h"
#include "biasing/phrase_limits.h"

namespace verbeam {
namespace {

constexpr size_t kMaxPhrases = 1'000'000;
constexpr float kMaxWeight = 20;
constexpr size_t kKeysInStep = 32;

// With a token LM, what each byte of a name costs over an ordinary word.
constexpr float kNameLog10PerByte = 0.3f;
// Nearly every word starts like some phrase, so this much of a bonus is allowed for bit by bit.
constexpr Score kLongestRamp = 12 * kNat;

// Follows one word through the lexicon and tells how far it lags behind an ordinary word.
class WordLag {
 public:
  explicit WordLag(const WordScores& scores) : scores_(scores) {}

  Score after(uint8_t byte) {
    score_ += scores_.spell(node_, &byte, 1);
    ++bytes_;
    return lag(score_);
  }

  Score when_ended() const {
    const Score spelled = score_ - scores_.estimate(node_);
    if (!known()) return lag(spelled + scores_.unknown_estimate - scores_.word_score);
    const WordId word = scores_.lexicon.entry(scores_.lexicon.trie.nodes[node_].value).lm_word;
    return lag(spelled + (scores_words() ? scores_.weigh(usable_unigram(scores_.lm, word)) : 0));
  }

  bool known() const {
    return node_ != kOffTrie && scores_.lexicon.trie.nodes[node_].value != kNoValue;
  }

 private:
  bool scores_words() const { return scores_.lm.order && !scores_.lm_scores_tokens; }

  Score lag(Score score) const {
    if (scores_.lm_scores_tokens)
      return scores_.weigh(kNameLog10PerByte * static_cast<float>(bytes_));
    const Score ordinary = scores_words() ? scores_.weigh(kOrdinaryLog10) : 0;
    return std::clamp(ordinary - score, 0, kDropCost + to_score(kWidestMargin));
  }

  const WordScores& scores_;
  size_t bytes_ = 0;
  NodeId node_ = kRoot;
  Score score_ = 0;
};

// Most of compiling is waiting for the lexicon's nodes. Following the first words of several keys
// in step overlaps those waits. GCC would drop a call that only prefetches, so it must be inlined.
__attribute__((always_inline)) inline void prefetch_words(TrieView trie,
                                                          std::span<const TrieKey> keys) {
  std::array<NodeId, kKeysInStep> nodes;
  nodes.fill(kRoot);
  for (size_t depth = 0, open = keys.size(); open > 0; ++depth) {
    open = 0;
    for (size_t at = 0; at < keys.size(); ++at) {
      if (nodes[at] == kNoNode) continue;
      const std::string_view bytes = keys[at].bytes;  // ends in a space
      nodes[at] = bytes[depth] == ' ' ? kNoNode : trie.child(nodes[at], bytes[depth]);
      if (nodes[at] == kNoNode) continue;
      prefetch(&trie.nodes[trie.nodes[nodes[at]].base + static_cast<uint8_t>(bytes[depth + 1])]);
      ++open;
    }
  }
}

void check(const PhraseSpec& spec) {
  const std::string_view name = (spec.text.empty() ? spec.key : spec.text).substr(0, 60);
  if (!(std::abs(spec.weight) <= kMaxWeight)) {
    reject("the weight of \"", name, "\" is ", spec.weight, "; it must lie within ±", kMaxWeight,
           " (1 is the usual strength)");
  }
  if (is_too_long(spec.key)) {
    reject("the boosted phrase \"", name, "\" is longer than ", kMaxPhraseWords, " words or ",
           kMaxPhraseBytes, " bytes");
  }
}

}  // namespace

Boost::Boost(const Lexicon& lexicon, const WordScores& scores, float token_margin,
             const Rarity& rarity, std::span<const PhraseSpec> specs) {
  if (specs.size() > kMaxPhrases) reject("a boost list holds at most ", kMaxPhrases, " phrases");
  size_t size = 0;
  for (const PhraseSpec& spec : specs) size += spec.key.size() + 1;
  std::string spellings;
  spellings.reserve(size);  // the keys point into it
  std::vector<TrieKey> keys;
  keys.reserve(specs.size());
  for (uint32_t i = 0; i < specs.size(); ++i) {
    const PhraseSpec& spec = specs[i];
    check(spec);
    if (spec.key.empty() || !lexicon.can_spell(spec.key)) {
      unspellable_.push_back(i);
    } else if (spec.weight != 0) {
      const char* begin = spellings.data() + spellings.size();
      spellings.append(spec.key) += ' ';
      keys.push_back({{begin, spec.key.size() + 1}, i, 0});
    }
  }
  if (keys.empty()) return;

  trie_ = build_trie(keys);
  nodes_.assign(trie_.size(), {kNoNode, 0, 0, 0, kNoValue, 0});
  view_.trie = view_of(trie_);
  view_.nodes = nodes_.data();
  const Gains gains(scores, rarity, keys.size());
  float reach = 0;
  for (size_t at = 0; at < keys.size(); ++at) {
    if (at % kKeysInStep == 0) {
      prefetch_words(scores.lexicon.trie,
                     std::span(keys).subspan(at, std::min(kKeysInStep, keys.size() - at)));
    }
    const TrieKey& key = keys[at];
    const PhraseSpec& spec = specs[key.value];
    // Of phrases that sound alike, the first counts.
    if (trie_[find_node(view_.trie, key.bytes)].value != key.value) continue;
    const float gain = gains.of(spec.key, spec.weight);
    add_phrase(scores, spec, to_score(gain));
    reach = std::max(reach, gains.reach(gain, spec.weight));
  }
  link_fallbacks(keys);
  view_.phrases = phrases_.data();
  view_.phrase_count = static_cast<uint32_t>(phrases_.size());
  view_.reliefs = reliefs_.data();
  view_.relief_count = static_cast<uint32_t>(reliefs_.size());
  view_.token_margin = std::min(token_margin + reach, kWidestMargin);
}

void Boost::add_phrase(const WordScores& scores, const PhraseSpec& spec, Score bonus) {
  const bool favoured = spec.weight > 0;
  const auto first_relief = static_cast<uint32_t>(reliefs_.size());
  NodeId node = kRoot;
  uint32_t words = 0;
  Score relieved = 0;
  const Score ramp = std::clamp(bonus, 0, kLongestRamp);
  size_t bytes = 0;
  const auto visit = [&](char byte, Score lag) {
    node = view_.trie.child(node, byte);
    BoostNode& visited = nodes_[node];
    visited.words = words;
    const Score allowed = bonus - ramp + static_cast<Score>(ramp * ++bytes / spec.key.size());
    if (favoured) visited.allowance = std::max(visited.allowance, relieved + lag + allowed);
    visited.threat = std::max(visited.threat, -bonus);
  };
  for (std::string_view rest = spec.key; !rest.empty();) {
    WordLag lag(scores);
    for (const char byte : pop_field(rest, ' ')) visit(byte, lag.after(byte));
    // A token LM does not tell how rare the word is, but the bonus does.
    const Score full =
        scores.lm_scores_tokens ? std::min(lag.when_ended(), std::max(bonus, 0)) : lag.when_ended();
    // However weak the boost, it opens a closed vocabulary to its words.
    const Score entry = scores.closed && !lag.known() ? std::min(full, kDropCost) : 0;
    const Score relief = entry + to_score(static_cast<float>(to_nats(full - entry)) *
                                          std::clamp(spec.weight, 0.0f, 1.0f));
    if (favoured) reliefs_.push_back(relief);
    relieved += relief;
    ++words;
    if (rest.empty()) break;
    visit(' ', 0);
  }
  BoostNode& end = nodes_[view_.trie.child(node, ' ')];
  end.fallback = kRoot;
  end.words = words;
  end.bonus = bonus;
  if (!favoured) return;
  end.phrase = static_cast<uint32_t>(phrases_.size());
  phrases_.push_back({first_relief, words});
  texts_.emplace_back(spec.text);
}

// Level by level, because a fallback is shallower than its node and must be complete before it.
void Boost::link_fallbacks(std::span<const TrieKey> keys) {
  struct Cursor {
    std::string_view rest;
    NodeId node;
  };
  std::vector<Cursor> cursors;
  for (const TrieKey& key : keys) {
    // A single word has no shorter match, and add_phrase() has led its end back to the root.
    if (key.bytes.find(' ') + 1 < key.bytes.size()) cursors.push_back({key.bytes, kRoot});
  }
  std::vector<bool> linked(nodes_.size());
  while (!cursors.empty()) {
    for (auto& [rest, node] : cursors) {
      const NodeId parent = node;
      const char byte = rest.front();
      rest.remove_prefix(1);
      node = view_.trie.child(parent, byte);
      if (linked[node]) continue;
      linked[node] = true;
      BoostNode& longer = nodes_[node];
      longer.fallback = view_.advance(nodes_[parent].fallback, byte);
      if (longer.fallback == kNoNode) continue;
      const BoostNode& shorter = nodes_[longer.fallback];
      longer.allowance = std::max(longer.allowance, shorter.allowance);
      longer.threat = std::max(longer.threat, shorter.threat);
      longer.bonus += shorter.bonus;
      if (longer.phrase == kNoValue) longer.phrase = shorter.phrase;
    }
    std::erase_if(cursors, [](const Cursor& cursor) { return cursor.rest.empty(); });
  }
}

}  // namespace verbeam

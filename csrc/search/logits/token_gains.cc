#include "search/logits/token_gains.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "base/fields.h"
#include "base/interrupt.h"
#include "base/unicode.h"
#include "base/unspaced.h"
#include "base/utf8.h"
#include "biasing/phrase_case.h"
#include "biasing/phrase_limits.h"
#include "scorer/advance.h"
#include "scorer/scorer.h"

namespace verbeam::logits {
namespace {

// The shares of a phrase's gain that a match is credited with. A word's first token gets little:
// most words start like some phrase, and a model that is pushed to a listed word skips the "the"
// before it. It gets nothing if it is a common word, as the "to" of "Toledo" is.
constexpr float kChanceLetters = 1, kOpeningPerLetter = 0.1f, kMostOpening = 0.3f;
// Once the model has started the word, few other words go on as it does.
constexpr float kInsidePerLetter = 0.25f;

// Each time that a text comes to the same match it gains half as much, and after this many times
// nothing, so a boost cannot keep a loop going. A word that the model starts is still helped to its
// end, which feeds no loop.
constexpr int kMostRepeats = 3;

constexpr uint32_t kWordEnd = 256;

// One token may hold the end of a word, a mark and the start of the next. So the scorer takes it
// byte by byte, and is told where words end. Bytes show no language, which counts as English.
const Scorer& byte_scorer() {
  static const Scorer scorer = [] {
    LexiconSpec spec;
    for (uint32_t byte = 0; byte < kWordEnd; ++byte) {
      spec.tokens.emplace_back().key.push_back(static_cast<char>(byte));
    }
    spec.tokens.emplace_back().starts_word = true;
    spec.spaced = false;
    return Scorer(std::make_shared<Lexicon>(std::move(spec)), {});
  }();
  return scorer;
}

// Whether a word may end on either side of the character, with no space.
bool stands_apart(char32_t c) {
  if (c < 0x80) return !unicode::is_letter(c) && c - '0' > 9;
  return unicode::is_punctuation(c) || script_of(c) != Script::kSpaced;
}

// The model's text cannot be respelled afterwards, so only the listed capitals gain.
std::vector<std::string> spellings_of(const std::string& phrase, bool list_in_capitals,
                                      const Rarity& rarity) {
  const std::string lower = unicode::lower(phrase);
  const bool ordinary = hides_ordinary_word(phrase, rarity);
  if (phrase != lower && !ordinary && !list_in_capitals) return {phrase};
  std::vector<std::string> spellings{lower};
  const auto add = [&](const std::string& spelling) {
    if (std::ranges::find(spellings, spelling) == spellings.end()) spellings.push_back(spelling);
  };
  add(unicode::capitalized(lower));
  if (phrase.find(' ') != phrase.npos) add(unicode::titled(lower));
  if (!ordinary && phrase.size() <= kLongestAcronym) add(phrase);
  return spellings;
}

std::string as_models_write(std::string_view phrase) {
  std::u32string characters =
      utf8::decode(unicode::composed(utf8::without_byte_order_mark(phrase)));
  std::ranges::replace(characters, U'’', U'\'');
  return unicode::squeezed(utf8::encode(characters));
}

}  // namespace

Vocabulary::Vocabulary(const TokenSet& tokens, std::span<const int64_t> special)
    : pieces_(tokens.pieces), special_(tokens.size()) {
  for (const int64_t token : special) {
    if (static_cast<size_t>(token) >= pieces_.size()) continue;
    special_[token] = true;
    pieces_[token] = {};
  }
}

const Piece& Vocabulary::piece(int64_t token) const {
  static const Piece kNothing;
  return static_cast<size_t>(token) < pieces_.size() ? pieces_[token] : kNothing;
}

bool Vocabulary::is_special(int64_t token) const {
  return static_cast<size_t>(token) < special_.size() && special_[token];
}

// The tokens so far, and what one more would gain.
class TokenGains::Text {
 public:
  explicit Text(const TokenGains& gains)
      : credits_(gains.credits_), scorer_(byte_scorer().view(gains.boost_.get())) {
    now_.state = first_state(scorer_);
  }

  Score credit() const { return now_.credit; }

  // Unless it `may_open`, a token gains nothing for starting a word.
  Score gain_of(const Piece& piece, bool may_open) const {
    const Step next = after(piece, [](NodeId) {});
    return next.state.score + (may_open || !next.opened ? next.credit : 0) - now_.credit;
  }

  void append(const Piece& piece) {
    std::vector<NodeId> paid;
    now_ = after(piece, [&](NodeId node) { paid.push_back(node); });
    for (const NodeId node : paid) ++repeats_[node];
  }

 private:
  struct Step {
    State state;  // its score is what the last token has earned
    Score credit = 0;
    bool opened = false;  // the last token started a word, or starts with a mark
    bool apart = false;   // the last character stands_apart()
  };

  template <class Paid>
  Step after(const Piece& piece, Paid paid) const {
    Step step{now_.state, 0, false, now_.apart};
    step.state.score = 0;
    const auto end_word = [&](bool loss_is_charged) {
      const NodeId end = scorer_.boost.advance(step.state.boost.node, ' ');
      const Score earned = take(step.state, kWordEnd);
      if (earned > 0) step.state.score += faded(earned, end, paid);
      if (earned < 0 && !loss_is_charged) step.state.score += earned;
      step.opened = true;
    };
    if (piece.starts_word || piece.text.empty() || step.state.node == kRoot) end_word(true);
    for (size_t at = 0; at < piece.text.size(); ++at) {
      const std::string_view rest = std::string_view(piece.text).substr(at);
      if (rest[0] == ' ') {
        end_word(false);
        continue;
      }
      if (!utf8::is_continuation(rest[0])) {
        const char32_t c = first_character(rest);
        const bool was_apart = std::exchange(step.apart, stands_apart(c));
        // "'s" competes with the next word, so "John's" may push it no harder.
        step.opened |= at == 0 && unicode::is_punctuation(c);
        if ((was_apart || step.apart) && !goes_on(step.state, rest)) end_word(at == 0);
      }
      take(step.state, static_cast<uint8_t>(rest[0]));
    }
    if (piece.text.empty()) return step;
    // Charged any later, a suppressed phrase would only grow a suffix to dodge its loss.
    State ended = step.state;
    step.state.score += std::min(take(ended, kWordEnd), 0);
    step.credit = credit_at(step.state.boost.node, step.opened, paid);
    return step;
  }

  // Returns what the scorer gives, and leaves the state's own score alone.
  Score take(State& state, uint32_t token) const {
    DirectLm lm;
    const State from = state;
    advance<true>(scorer_, lm, PastWithoutLm{from.token}, from, {token, 0},
                  [&](const Move& move) { state = move.state; });
    return std::exchange(state.score, from.score) - from.score;
  }

  // Whether a match takes the text's first character, as "O'Gara" does its apostrophe.
  bool goes_on(const State& state, std::string_view text) const {
    NodeId node = state.boost.node;
    for (size_t at = 0; at < text.size() && (at == 0 || utf8::is_continuation(text[at])); ++at) {
      node = scorer_.boost.advance(node, text[at]);
    }
    return node != kNoNode;
  }

  template <class Paid>
  Score credit_at(NodeId node, bool opened, Paid paid) const {
    Score most = 0;
    for (NodeId match = node; match != kNoNode; match = scorer_.boost.nodes[match].fallback) {
      most = std::max(most, opened ? credits_[match].opening : credits_[match].inside);
    }
    return most && opened ? faded(most, node, paid) : most;
  }

  template <class Paid>
  Score faded(Score gain, NodeId node, Paid paid) const {
    paid(node);
    const auto found = repeats_.find(node);
    const int repeats = found == repeats_.end() ? 0 : found->second;
    return repeats < kMostRepeats ? gain >> repeats : 0;
  }

  const std::vector<Credit>& credits_;
  const ScorerView scorer_;
  Step now_;
  std::unordered_map<NodeId, int> repeats_;
};

TokenGains::TokenGains(std::shared_ptr<const Vocabulary> vocabulary,
                       std::span<const Phrase> phrases)
    : vocabulary_(std::move(vocabulary)) {
  const Rarity rarity = byte_scorer().rarity();
  const bool in_capitals = is_all_in_capitals(phrases);
  std::vector<std::pair<std::string, float>> keys;
  InterruptPacer pacer;
  for (const Phrase& phrase : phrases) {
    pacer.count(phrase.text.size());
    const std::string text = as_models_write(phrase.text);
    if (text.empty() || phrase.weight == 0) continue;
    std::vector<std::string> spellings = spellings_of(text, in_capitals, rarity);
    // Otherwise the model would dodge the loss by changing a capital.
    if (phrase.weight < 0) {
      const std::string lower = unicode::lower(text);
      spellings = {text, lower, unicode::capitalized(lower), unicode::titled(lower)};
      std::ranges::sort(spellings);
      spellings.erase(std::unique(spellings.begin(), spellings.end()), spellings.end());
    }
    for (std::string& spelling : spellings) {
      keys.emplace_back(std::move(spelling), static_cast<float>(phrase.weight));
    }
  }
  std::vector<PhraseSpec> specs;
  for (const auto& [key, weight] : keys) specs.push_back({"", key, weight});
  boost_ = byte_scorer().compile_boost(specs);
  credits_.resize(boost_->view().trie.size);
  const Gains gains(byte_scorer().view(), rarity, specs.size());
  for (const PhraseSpec& spec : specs) {
    pacer.count(spec.key.size());
    if (spec.weight > 0) add_credits(spec, gains, rarity);
  }
}

void TokenGains::add_credits(const PhraseSpec& spec, const Gains& gains, const Rarity& rarity) {
  const TrieView trie = boost_->view().trie;
  const float whole_gain = gains.of(spec.key, spec.weight);
  NodeId node = kRoot;
  float gain = 0;
  for (std::string_view rest = spec.key; !rest.empty(); node = trie.child(node, ' ')) {
    const std::string_view word = pop_field(rest, ' ');
    // After words that are rare themselves, chance no longer explains a match.
    const float by_chance = gain > 0 ? 0 : kChanceLetters;
    // The "there" of "there goes Zorblat" is worth no more than it would be alone.
    const std::string_view so_far(spec.key.data(), word.data() + word.size());
    gain = std::min(whole_gain, gains.of(so_far, spec.weight));
    float letters = 0;  // a character of three bytes is a syllable, and counts as three
    for (size_t at = 0; at < word.size(); ++at) {
      node = trie.child(node, word[at]);
      letters += utf8::length_from_lead(word[at]) != 2;
      float opening = kMostOpening, inside = 1;
      if (at + 1 < word.size()) {
        const bool is_a_word =
            rarity.log10_in_language(unicode::lower(word.substr(0, at + 1))) >= kOrdinaryLog10;
        opening = is_a_word ? 0 : std::min(opening, (letters - by_chance) * kOpeningPerLetter);
        inside = std::min(inside, letters * kInsidePerLetter);
      }
      Credit& credit = credits_[node];
      credit.opening = std::max(credit.opening, to_score(gain * opening));
      credit.inside = std::max(credit.inside, to_score(gain * inside));
    }
  }
}

float TokenGains::fill(std::span<const int64_t> history, std::span<const int64_t> candidates,
                       std::span<float> gains) const {
  std::ranges::fill(gains, 0.0f);
  if (!boost_->view().active() || candidates.empty()) return 0;
  size_t first = history.size();
  while (first > 0 && !vocabulary_->is_special(history[first - 1])) --first;
  Text text(*this);
  for (const int64_t token : history.subspan(first)) text.append(vocabulary_->piece(token));

  // Where the model would stop, a phrase could only be invented.
  const Piece& best = vocabulary_->piece(candidates.front());
  const bool may_open = best.starts_word || !best.text.empty();
  for (size_t at = 0; at < candidates.size(); ++at) {
    const Score gain = text.gain_of(vocabulary_->piece(candidates[at]), may_open);
    gains[at] = static_cast<float>(to_nats(gain));
  }
  return static_cast<float>(to_nats(-text.credit()));
}

}  // namespace verbeam::logits

#include "lexicon/lexicon.h"

#include <algorithm>

#include "base/error.h"
#include "base/trie.h"
#include "base/unspaced.h"
#include "lexicon/word_edges.h"

namespace verbeam {

Lexicon::Lexicon(LexiconSpec spec)
    : lm_(std::move(spec.lm)),
      lm_scores_tokens_(spec.lm_scores_tokens),
      blank_is_guess_(spec.blank_is_guess),
      spaced_(spec.spaced),
      joins_clitics_(spec.joins_clitics),
      cased_(spec.cased) {
  if (spec.blank >= spec.tokens.size()) reject("blank ", spec.blank, " is not among the tokens");
  if (lm_scores_tokens_ && !lm_) reject("scoring tokens needs a language model");
  view_.blank = spec.blank;
  view_.words_end_anywhere = spec.words_end_anywhere;
  if (!spec.words && lm_ && !lm_scores_tokens_) {
    view_.trie = lm_->trie();
  } else {
    add_words(std::move(spec.words).value_or(std::vector<WordSpec>{}));
  }
  add_tokens(spec.tokens);
}

void Lexicon::add_tokens(const std::vector<TokenSpec>& specs) {
  const auto store = [this](const std::string& text) {
    const ByteSpan span{static_cast<uint32_t>(bytes_.size()), static_cast<uint32_t>(text.size())};
    bytes_ += text;
    return span;
  };
  view_.has_unspaced = spaced_ && std::ranges::any_of(specs, [](const TokenSpec& spec) {
                         return first_script(spec.key) != Script::kSpaced;
                       });
  std::vector<std::string> spellings;
  for (const TokenSpec& spec : specs) {
    const WordId lm_word =
        lm_scores_tokens_ && !spec.lm_word.empty() ? lm_->find(spec.lm_word) : kNoWord;
    tokens_.push_back(
        {store(spec.text), store(spec.key), lm_word, spec.starts_word, spec.separates});
    joins_.push_back(spec.joins);
    if (view_.has_unspaced) find_edges(tokens_.back());
    const Edge before = tokens_.back().before;
    if (spec.starts_word || view_.words_end_anywhere || before == Edge::kPossible ||
        before == Edge::kLikely) {
      spellings.push_back(" " + spec.key);
    }
    if (!spec.starts_word) spellings.push_back(spec.key);
  }
  std::vector<TrieKey> keys;
  for (const std::string& spelling : spellings) keys.push_back({spelling, 0, 0});
  token_trie_ = build_trie(std::move(keys));
  view_.tokens = tokens_.data();
  view_.token_count = static_cast<uint32_t>(tokens_.size());
  view_.bytes = reinterpret_cast<const uint8_t*>(bytes_.data());
  view_.byte_count = static_cast<uint32_t>(bytes_.size());
}

void Lexicon::find_edges(Token& token) {
  // Were each character an unknown word, an LM of another script would rather drop them.
  constexpr std::string_view kHanLeads = "\xE4\xE5\xE6\xE7\xE8\xE9";
  const bool knows_han = std::ranges::any_of(
      kHanLeads, [&](uint8_t lead) { return view_.trie.child(kRoot, lead) != kNoNode; });
  const auto fitted = [&](Edge edge) {
    if (edge == Edge::kPlain || edge == Edge::kBound || knows_han) return edge;
    return knows_words() ? Edge::kPossible : Edge::kLikely;
  };
  token.before = fitted(edge_before(bytes(token.key)));
  token.after = token.separates ? Edge::kBound : fitted(edge_after(bytes(token.text)));
}

void Lexicon::add_words(std::vector<WordSpec> words) {
  std::erase_if(words, [](const WordSpec& word) { return word.spelling.empty(); });
  // Sorting by text too makes the result independent of the lexicon's order.
  const auto identity = [](const WordSpec& word) {
    return std::tie(word.spelling, word.text, word.lm_word);
  };
  if (!std::ranges::is_sorted(words, {}, identity)) std::ranges::sort(words, {}, identity);
  words.erase(std::ranges::unique(words, {}, identity).begin(), words.end());

  const bool scored = lm_ && !lm_scores_tokens_;
  if (scored &&
      std::ranges::all_of(words, [](auto& word) { return word.lm_word == kUnknownWord; })) {
    reject("the language model has none of the lexicon's words");
  }
  std::vector<TrieKey> keys;
  for (uint32_t i = 0; i < words.size(); ++i) {
    WordSpec& word = words[i];
    const WordId lm_word = scored ? word.lm_word : kUnknownWord;
    entries_.push_back({lm_word, i + 1 < words.size() && words[i + 1].spelling == word.spelling});
    entry_texts_.push_back(std::move(word.text));
    keys.push_back({word.spelling, i, scored ? usable_unigram(lm_->view(), lm_word) : 0});
    view_.spans_separators |= word.spelling.find(' ') != std::string::npos;
  }
  word_trie_ = build_trie(std::move(keys));
  view_.trie = view_of(word_trie_);
  view_.entries = entries_.empty() ? nullptr : entries_.data();
  view_.entry_count = static_cast<uint32_t>(entries_.size());
}

bool Lexicon::can_spell(std::string_view words) const {
  const TrieView trie = view_of(token_trie_);
  // Position 0 is the space that starts the first word.
  const size_t size = words.size() + 1;
  std::string reached(size + 1, false);
  reached[0] = true;
  for (size_t start = 0; start < size; ++start) {
    NodeId node = reached[start] ? kRoot : kNoNode;
    for (size_t at = start; at < size && node != kNoNode; ++at) {
      node = trie.child(node, at ? words[at - 1] : ' ');
      if (node != kNoNode && trie.nodes[node].value != kNoValue) reached[at + 1] = true;
    }
  }
  return reached[size];
}

}  // namespace verbeam

#include "search/writer.h"

#include <algorithm>
#include <utility>

#include "base/fields.h"
#include "base/trie.h"
#include "base/unicode.h"
#include "base/unspaced.h"
#include "base/utf8.h"
#include "lexicon/key_style.h"
#include "search/confidence.h"

namespace verbeam {
namespace {

// A word of more letters or pieces than this is cut into parts, so that a stream can let go of
// speech that has no spaces.
constexpr uint32_t kMostWordTokens = 128;

// A word between two steps that end or cut one: path[first] to path[last - 1] are its tokens.
struct WordDraft {
  uint32_t first, last;
  bool continues;             // it starts at a cut
  uint32_t spoken_words = 0;  // as the boost automaton counts
  bool settled = true;        // no phrase is half matched at its end
  bool boosted = false;
  bool absorbed = false;  // into the word before, by a phrase that has fewer written words
  std::string_view spelling = {};
  bool case_is_listed = false;  // it follows the first word of a phrase that has capitals
};

void find_drafts(const LexiconView& lexicon, std::span<const Step> path,
                 std::vector<WordDraft>& drafts) {
  const auto add = [&](uint32_t first, uint32_t last) {
    drafts.push_back({first, last, path[first].entry == kNoEntry});
  };
  const auto add_cuts = [&](uint32_t& first, uint32_t last) {
    uint32_t spelling_tokens = 0;
    for (uint32_t at = first; at < last; ++at) {
      if (path[at].token == kNoToken) continue;
      const Token& token = lexicon.tokens[path[at].token];
      if (token.key.size == 0 || token.text.size == 0 || ++spelling_tokens <= kMostWordTokens)
        continue;
      const bool inside_character = utf8::is_continuation(lexicon.bytes[token.text.begin]);
      if (inside_character || token.starts_word) continue;
      add(std::exchange(first, at), at);
      spelling_tokens = 1;
    }
  };
  drafts.clear();
  for (uint32_t first = 0, at = 1; at < path.size(); ++at) {
    if (path[at].entry == kNoEntry) continue;
    if (at - first > kMostWordTokens && !lexicon.words_end_anywhere) add_cuts(first, at);
    add(std::exchange(first, at), at);
  }
}

// Gives the last drafts the caller's spelling of the phrase that they have just completed.
void respell(std::span<WordDraft> drafts, std::string_view text, uint32_t spoken_words) {
  size_t first = drafts.size();
  uint32_t covered = 0;
  while (first > 0 && covered < spoken_words) covered += drafts[--first].spoken_words;
  drafts = drafts.subspan(first);
  for (WordDraft& draft : drafts) draft.boosted = true;
  if (text.empty()) return;
  // A phrase that starts inside a longer entry, piece or phrase must not replace the whole of it.
  if (covered != spoken_words || drafts.front().absorbed) return;
  if (std::ranges::any_of(drafts, &WordDraft::continues)) return;
  // The others are gaps, as between two separators, or marks alone.
  const auto is_word = [](const WordDraft& draft) { return draft.spoken_words > 0; };
  const bool word_for_word =
      std::ranges::count(text, ' ') + 1 == std::ranges::count_if(drafts, is_word);
  const bool has_capitals = unicode::lower(text) != text;
  for (WordDraft& draft : drafts) {
    if (word_for_word && !is_word(draft)) continue;
    draft.case_is_listed = has_capitals && (&draft != &drafts.front() || !word_for_word);
    draft.absorbed = !word_for_word && &draft != &drafts.front();
    draft.spelling = word_for_word ? pop_field(text, ' ') : text;
  }
}

// Runs the automaton again, which is cheaper than storing its states in every step.
void find_phrases(const Setup& setup, std::span<const Step> path, std::span<WordDraft> drafts) {
  const BoostView& boost = setup.rules.boost;
  NodeId node = drafts.front().continues ? kNoNode : kRoot;
  for (size_t index = 0; index < drafts.size(); ++index) {
    WordDraft& draft = drafts[index];
    uint32_t phrase = kNoValue;
    const auto end_word = [&] {
      node = boost.advance(node, ' ');
      phrase = boost.nodes[node].phrase;
      node = boost.resume(node);
      ++draft.spoken_words;
    };
    for (uint32_t at = draft.first; at < draft.last; ++at) {
      if (path[at].token == kNoToken) continue;
      const Token& token = setup.rules.lexicon.tokens[path[at].token];
      if (token.starts_word && at > draft.first) end_word();
      for (const char byte : setup.lexicon->bytes(token.key)) {
        node = boost.advance(node, byte);
        draft.spoken_words += byte == ' ';  // a piece may hold several words
      }
    }
    const uint32_t entry = path[draft.last].entry;
    if (entry != kEmptyEntry && entry != kNoEntry) end_word();
    draft.settled = node == (entry == kNoEntry ? kNoNode : kRoot);
    if (phrase == kNoValue) continue;
    respell(drafts.first(index + 1), setup.boost->text(phrase), boost.phrases[phrase].word_count);
  }
}

// What follows the apostrophe of an English contraction, with any marks after it.
bool is_clitic(std::string_view word) {
  constexpr std::string_view kClitics[] = {"s", "t", "d", "m", "ll", "re", "ve"};
  return std::ranges::count(kClitics, unicode::lower(word.substr(0, word.find_first_of(",.?!;:"))));
}

bool has_space_before(const Lexicon& lexicon, const Word& word, std::string_view before,
                      std::string_view text) {
  if (before.empty() || !lexicon.spaced()) return false;
  return word.marked ||
         (lexicon.view().words_end_anywhere && lexicon.knows_words() && needs_space(before, text));
}

BlankCheck count_blanks(std::span<const Step> path) {
  BlankCheck check;
  for (size_t at = 1; at < path.size(); ++at) {
    const Step& step = path[at - 1];
    const uint32_t held = step.token == kNoToken ? 0 : path[at].previous_end - step.frame;
    check.add(step.token, held, path[at].frame - step.frame);
  }
  return check;
}

class WordWriter {
 public:
  WordWriter(const Setup& setup, std::span<const Step> path, Transcript& out)
      : setup_(setup), lexicon_(*setup.lexicon), path_(path), out_(out) {}

  // Returns false if this ends a word that a closed vocabulary leaves out.
  bool write(const WordDraft& draft) {
    const Step& end = path_[draft.last];
    const uint32_t entry = entry_of(draft);
    const bool unknown = entry == kUnknownEntry || entry == kNoEntry;
    const bool known = !unknown && entry != kEmptyEntry;
    const bool continues = draft.continues && !setup_.rules.closed;
    const bool dropped = setup_.rules.closed && !known && !draft.boosted;
    const size_t text_before = out_.text.size();
    const uint32_t first = path_[draft.first].token;
    const bool joins =
        std::exchange(wrote_last_, false) && lexicon_.joins(first) && !setup_.rules.closed;
    const bool marked = (first != kNoToken && lexicon_.view().tokens[first].starts_word) ||
                        draft.continues != continues;
    // Only the finished word shows whether this space stays.
    if (text_before) out_.text += ' ';
    Word word{size(), 0, UINT32_MAX, 0, 0, draft.boosted, marked};
    Evidence evidence{kClearMargin, end.word_margin, end.log10,
                      unknown && !draft.boosted && lexicon_.knows_words()};
    // Marks before and after the letters stay around a lexicon's or a boost list's spelling.
    uint32_t letters_begin = UINT32_MAX, letters_end = word.text_begin;
    for (uint32_t at = draft.first; at < draft.last; ++at) {
      const Step& step = path_[at];
      if (step.token == kNoToken) continue;
      out_.tokens.push_back({step.token, step.frame});
      const Token& token = setup_.rules.lexicon.tokens[step.token];
      if (token.text.size == 0 || (setup_.rules.closed && token.key.size == 0)) continue;
      if (token.key.size) letters_begin = std::min(letters_begin, size());
      for (const char byte : lexicon_.bytes(token.text)) out_.text += byte;
      if (token.key.size == 0 && word.end_frame) continue;  // a mark takes no time
      if (token.key.size) letters_end = size();
      word.start_frame = std::min(word.start_frame, step.frame);
      word.end_frame = path_[at + 1].previous_end;
      evidence.weakest_token = std::min(evidence.weakest_token, path_[at + 1].previous_peak);
    }
    if (dropped || word.end_frame == 0) {
      out_.text.resize(text_before);
      return !dropped || end.entry != kUnknownEntry;
    }
    wrote_last_ = true;
    word.log_odds = log_odds(setup_.rules, evidence);
    if (draft.absorbed) {
      out_.text.erase(text_before, letters_end - text_before);
      extend_last(word);
      return true;
    }
    std::string_view spelling = draft.spelling;
    if (spelling.empty() && known && !continues && setup_.rules.lexicon.entries)
      spelling = lexicon_.entry_text(entry);
    if (!spelling.empty() && letters_begin < letters_end) {
      const std::string_view text = out_.text;
      const std::string_view opening = text.substr(0, letters_begin).substr(word.text_begin);
      std::string cased;
      if (keeps_capitals(draft)) {
        spelling = cased =
            with_capitals_of(text.substr(0, letters_end).substr(letters_begin), spelling);
      }
      if (spelling.starts_with(opening)) letters_begin = word.text_begin;
      if (spelling.ends_with(text.substr(letters_end))) letters_end = size();
      out_.text.replace(letters_begin, letters_end - letters_begin, spelling);
    }
    word.text_end = size();
    if (joins || (!continues && awaits_clitic(text_before) && is_clitic(out_.text_of(word)))) {
      out_.text.erase(text_before, 1);
      extend_last(word);
      return true;
    }
    const std::string_view before(out_.text.data(), text_before);
    if (text_before && !has_space_before(lexicon_, word, before, out_.text_of(word))) {
      out_.text.erase(text_before, 1);
      --word.text_begin;
      --word.text_end;
    }
    out_.words.push_back(word);
    return true;
  }

  // Whether the word that ends at this place in the text may be the first half of a contraction.
  bool awaits_clitic(size_t end) const {
    return lexicon_.joins_clitics() && end && out_.text[end - 1] == '\'';
  }

 private:
  // A closed vocabulary is written as it is listed.
  bool keeps_capitals(const WordDraft& draft) const {
    return lexicon_.cased() && !draft.case_is_listed && !setup_.rules.closed &&
           !setup_.rules.lexicon.words_end_anywhere;
  }

  // The search does not look up the words of a run, but the lexicon may have them.
  uint32_t entry_of(const WordDraft& draft) const {
    const uint32_t entry = path_[draft.last].entry;
    if (entry != kUnknownEntry || draft.continues || !setup_.rules.allows_runs) return entry;
    std::string key;
    for (const Step& step : path_.subspan(draft.first, draft.last - draft.first)) {
      if (step.token != kNoToken) key += lexicon_.bytes(lexicon_.view().tokens[step.token].key);
    }
    const TrieView trie = lexicon_.view().trie;
    const NodeId node = find_node(trie, key);
    return node == kNoNode || trie.nodes[node].value == kNoValue ? entry : trie.nodes[node].value;
  }

  void extend_last(const Word& rest) {
    Word& whole = out_.words.back();
    whole.text_end = size();
    whole.end_frame = rest.end_frame;
    whole.boosted |= rest.boosted;
    whole.log_odds = std::min(whole.log_odds, rest.log_odds);
  }

  uint32_t size() const { return static_cast<uint32_t>(out_.text.size()); }

  const Setup& setup_;
  const Lexicon& lexicon_;
  std::span<const Step> path_;
  Transcript& out_;
  bool wrote_last_ = false;  // whether the draft before left any text
};

}  // namespace

Extent write_path(const Setup& setup, std::span<const Step> path, size_t agreed, Transcript& out) {
  thread_local std::vector<WordDraft> thread_drafts;
  std::vector<WordDraft>& drafts = thread_drafts;
  find_drafts(setup.rules.lexicon, path, drafts);
  if (setup.boost) find_phrases(setup, path, drafts);

  out.tokens.reserve(path.size());
  out.words.reserve(drafts.size());
  out.text.reserve(3 * path.size());
  WordWriter writer(setup, path, out);
  Extent settled;
  int64_t refund = 0;
  for (const WordDraft& draft : drafts) {
    if (!writer.write(draft)) refund += kDropCost;
    const bool ends_utterance = path[draft.last].token == kNoToken;
    const bool whole = draft.settled && !writer.awaits_clitic(out.text.size()) &&
                       !setup.lexicon->joins(path[draft.last].token);
    if (draft.last <= agreed && (whole || ends_utterance)) {
      settled = {draft.last, out.words.size(), out.tokens.size(), refund};
    }
  }
  if (setup.lexicon->blank_is_guess()) out.blank_check = count_blanks(path.first(settled.step + 1));
  return settled;
}

void append(const Setup& setup, const Transcript& part, size_t words, size_t tokens,
            Transcript& whole) {
  whole.tokens.insert(whole.tokens.end(), part.tokens.begin(), part.tokens.begin() + tokens);
  if (words == 0) return;
  const Word& first = part.words.front();
  if (has_space_before(*setup.lexicon, first, whole.text, part.text_of(first))) whole.text += ' ';
  const auto shift = static_cast<uint32_t>(whole.text.size());
  whole.text.append(part.text, 0, part.words[words - 1].text_end);
  for (Word word : std::span(part.words).first(words)) {
    word.text_begin += shift;
    word.text_end += shift;
    whole.words.push_back(word);
  }
}

}  // namespace verbeam

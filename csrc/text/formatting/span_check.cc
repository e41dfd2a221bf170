#include "text/formatting/span_check.h"

#include <algorithm>

#include "text/formatting/number_words.h"

namespace verbeam::formatting {
namespace {

constexpr std::string_view kSigns[] = {"$", "€", "£", "¥", "%"};

bool among(std::string_view set, char c) { return set.find(c) != set.npos; }
bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

// The readings pass over punctuation, so a stray fragment of it must be caught here.
bool has_loose_punctuation(std::span<const WrittenToken> tokens) {
  for (const WrittenToken& token : tokens) {
    if (token.kept) continue;
    const std::string_view text = token.text;
    const bool first = &token == &tokens.front(), last = &token == &tokens.back();
    if (text.size() == 1 && !first && !last && among("-/:", text[0])) continue;
    if (std::ranges::count(kSigns, text) > 0) return true;
    if (among(",:/)", text.front()) || among("-/:(", text.back())) return true;
    if (text.back() == ',' && last) return true;
    if (text.back() == '.' && (text.size() == 1 || !is_letter(text[text.size() - 2]))) return true;
    if (std::ranges::count(text, '(') != std::ranges::count(text, ')')) return true;
  }
  return false;
}

// "1984people" is no improvement on its words.
bool glues_a_word(std::span<const TaggedWord> words) {
  const Tag* before = nullptr;
  for (const TaggedWord& word : words) {
    const Tag& tag = *word.tag;
    if (tag.deletes() || tag.swap != Swap::kNone) continue;
    if (before && before->keeps != tag.keeps) {
      const bool glued = tag.keeps ? !before->fragment.ends_with('_') && !joins_word_after(*before)
                                   : !tag.fragment.starts_with('_') && !joins_word_before(tag);
      if (glued) return true;
    }
    before = &tag;
  }
  return false;
}

size_t leading_digits(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

// Whether a space may stand between two tokens that come from neighbouring numbers.
bool may_stand_apart(const WrittenToken& left, const WrittenToken& right,
                     std::span<const Word> words, std::span<const TaggedWord> tagged) {
  const size_t at = right.first;
  if (right.kept && is_ordinal_word(words[at].key)) return true;
  // A year, or a number with its unit, is complete.
  const bool bare = leading_digits(left.text) == left.text.size();
  if (!left.kept && (!bare || left.text.size() >= 4)) return true;
  if (left.kept || right.kept) return false;
  // "19 84" is one number cut in two, unless the model hears a break.
  return left.text.size() > 2 || leading_digits(right.text) > 2 ||
         tagged[at - 1].semiotic_class != tagged[at].semiotic_class ||
         words[at - 1].decision->mark_costs[0] > 0;
}

bool splits_a_number(const Rewriting& rewriting) {
  const auto words = rewriting.passage.subspan(rewriting.first, rewriting.last - rewriting.first);
  const auto tokens = rewriting.tokens;
  for (size_t i = 1; i < tokens.size(); ++i) {
    const WrittenToken &left = tokens[i - 1], &right = tokens[i];
    if (right.first != left.last || (left.kept && right.kept)) continue;
    const size_t at = right.first;
    switch (words[at - 1].link) {
      case Link::kSame: {
        const bool scale = is_large_scale(right.text) && words[at].link != Link::kSame;
        const bool fraction = !left.kept && !right.kept && right.text.find('/') != right.text.npos;
        if (!scale && !fraction) return true;
        break;
      }
      case Link::kNeighbour:
        if (!may_stand_apart(left, right, words, rewriting.tagged)) return true;
        break;
      case Link::kRange: {
        // The end of a range next to its "to": the other end must be in digits too.
        const bool other_kept = left.kept
                                    ? i >= 2 && tokens[i - 2].kept
                                    : right.kept && i + 1 < tokens.size() && tokens[i + 1].kept;
        const size_t other = left.kept ? i - 2 : i + 1;
        if (other_kept && !is_large_scale(tokens[other].text) &&
            !is_ordinal_word(words[tokens[other].first].key)) {
          return true;
        }
        break;
      }
      case Link::kNone:
        break;
    }
  }
  return false;
}

}  // namespace

bool joins_word_before(const Tag& tag) {
  return tag.swap == Swap::kNone && !tag.fragment.empty() &&
         among("@./-:&+%", tag.fragment.front());
}

bool joins_word_after(const Tag& tag) {
  return tag.swap == Swap::kNone && !tag.fragment.empty() && among("@./-:&+#", tag.fragment.back());
}

bool keeps_value(const Rewriting& rewriting, const ReadingCheck& is_reading) {
  const auto& [passage, first, last, tagged, tokens] = rewriting;
  if (std::ranges::all_of(tokens, &WrittenToken::kept) || has_loose_punctuation(tokens) ||
      glues_a_word(tagged) || splits_a_number(rewriting)) {
    return false;
  }
  std::string written = join(tokens), spoken;
  for (size_t i = first; i < last; ++i) (spoken += i > first ? " " : "") += passage[i].key;
  if (is_reading(written, spoken)) return true;

  // Some readings need the word before or after: "3 may" is "the third of may".
  const size_t size = written.size();
  const auto is_context = [&](size_t at, size_t left) {
    return touches(passage[left], passage[left + 1]) && !has_digit(passage[at].key);
  };
  if (first > 0 && is_context(first - 1, first - 1)) {
    const std::string before = std::string(passage[first - 1].key) + ' ';
    written.insert(0, before);
    spoken.insert(0, before);
  }
  if (last < passage.size() && is_context(last, last - 1)) {
    (written += ' ') += passage[last].key;
    (spoken += ' ') += passage[last].key;
  }
  return written.size() > size && is_reading(written, spoken);
}

}  // namespace verbeam::formatting

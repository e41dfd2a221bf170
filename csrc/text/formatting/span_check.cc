#include "text/formatting/span_check.h"

#include <algorithm>

#include "text/formatting/number_words.h"

namespace verbeam::formatting {
namespace {

constexpr std::string_view kSigns[] = {"$", "€", "£", "¥", "%"};
constexpr std::string_view kDayHalves[] = {"am", "pm", "a.m", "p.m", "a.m.", "p.m."};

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
    if (among(",:/)", text.front()) || among("-:(", text.back())) return true;
    if (text.back() == '/' && text.find('.') == text.npos) return true;
    if (text.back() == ',' && last) return true;
    if (text.back() == '.' && (text.size() == 1 || !is_letter(text[text.size() - 2]))) return true;
    if (std::ranges::count(text, '(') != std::ranges::count(text, ')')) return true;
  }
  return false;
}

size_t leading_digits(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

// The readings take "2,10" for two numbers, and "2:,10" too.
bool is_malformed(std::string_view text, bool is_ratio) {
  if (!has_digit(text) || text.find("://") != text.npos) return false;
  size_t digits = 0;  // just before `at`
  bool decimal = false;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const char c = text[at];
    const size_t after = leading_digits(text.substr(at + 1));
    if (among(",.:/-", c) && among(",.:/-$", text[at + 1]) && !(at == 0 && c == '-')) return true;
    if (c == ',' && (decimal || digits == 0 || digits > 3 || after != 3)) return true;
    if (c == ':' && digits > 0 && !is_ratio && (digits > 2 || after != 2)) return true;
    decimal = c == '.' || (decimal && is_digit(c));
    digits = is_digit(c) ? digits + 1 : 0;
  }
  return false;
}

// "347 pm" is a time that has lost its colon.
bool is_bare_time(std::string_view text, std::string_view next) {
  const size_t digits = leading_digits(text);
  const std::string_view half = digits < text.size() ? text.substr(digits) : next;
  return digits >= 3 && std::ranges::count(kDayHalves, half) > 0;
}

bool has_misshapen_number(const Rewriting& rewriting) {
  const auto& [passage, first, last, tagged, tokens] = rewriting;
  const bool is_ratio = std::ranges::count(tagged, "to", &TaggedWord::text) > 0;
  const std::string_view after = last < passage.size() ? passage[last].key : "";
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kept) continue;
    const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : after;
    if (is_malformed(tokens[i].text, is_ratio) || is_bare_time(tokens[i].text, next)) return true;
  }
  // "zero point two one" is not "0.2-1".
  for (size_t i = 1; i < tagged.size(); ++i) {
    const std::string_view key = tagged[i].text, fragment = tagged[i].tag->fragment;
    if (passage[first + i - 1].link == Link::kSame && is_number_word(key) &&
        !is_ordinal_word(key) && fragment.find_first_of("-:/") == 0) {
      return true;
    }
  }
  return false;
}

// "1984people" is no improvement on its words.
bool glues_a_word(std::span<const TaggedWord> words) {
  const TaggedWord* before = nullptr;
  for (const TaggedWord& word : words) {
    const Tag& tag = *word.tag;
    if (tag.deletes() || tag.swap != Swap::kNone) continue;
    if (before && before->tag->keeps != tag.keeps) {
      const Tag& other = *before->tag;
      const bool glued = tag.keeps
                             ? !other.fragment.ends_with('_') && !joins_word_after(other, word.text)
                             : !tag.fragment.starts_with('_') && !joins_word_before(tag);
      if (glued) return true;
    }
    before = &word;
  }
  return false;
}

bool is_fraction(std::string_view text) {
  return text.find('/') != text.npos || text == "½" || text == "¼";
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
  // "19 84" and "3 47" are one number cut in two, unless the model hears a break; "45 37" is not.
  const size_t right_digits = leading_digits(right.text);
  return left.text.size() > 2 || (left.text.size() == 2 && left.text > "20") || right_digits > 2 ||
         right_digits < left.text.size() ||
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
        const bool fraction = !left.kept && !right.kept && is_fraction(right.text);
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

bool joins_word_after(const Tag& tag, std::string_view word) {
  if (tag.swap != Swap::kNone || tag.fragment.empty()) return false;
  const bool spelled = word.size() == 3 && word.ends_with("'s") && is_letter(tag.fragment.back());
  return spelled || among("@./-:&+#", tag.fragment.back());
}

bool keeps_value(const Rewriting& rewriting, const ReadingCheck& is_reading) {
  const auto& [passage, first, last, tagged, tokens] = rewriting;
  if (std::ranges::all_of(tokens, &WrittenToken::kept) || has_loose_punctuation(tokens) ||
      glues_a_word(tagged) || has_misshapen_number(rewriting) || splits_a_number(rewriting)) {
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

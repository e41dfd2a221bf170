#include "text/format/span_check.h"

#include <algorithm>

#include "text/format/number_words.h"

namespace verbeam::formatting {
namespace {

constexpr std::string_view kSigns[] = {"$", "€", "£", "¥", "%"};
constexpr std::string_view kOrdinalEndings[] = {"st", "nd", "rd", "th"};
constexpr std::string_view kDayHalves[] = {"am", "pm", "a.m", "p.m"};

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
    const bool is_clock = digits == at && digits <= 2 && after == 2;
    const bool has_seconds = digits == 2 && at > 3 && text[at - 3] == ':' && after == 2;
    if (c == ':' && digits > 0 && !is_ratio && !is_clock && !has_seconds) return true;
    decimal = c == '.' || (decimal && is_digit(c));
    digits = is_digit(c) ? digits + 1 : 0;
  }
  return false;
}

// Whether "am" or "pm" follows the numbers that start at a word.
bool leads_to_day_half(std::span<const Word> words, size_t at) {
  while (at < words.size() && is_number_word(words[at].key) && words[at].link != Link::kNone) ++at;
  if (at + 1 >= words.size() || !touches(words[at], words[at + 1])) return false;
  const std::string_view next = words[at + 1].key;
  const bool spelled = at + 2 < words.size() && words[at + 2].key == "m";
  return spelled ? next == "a" || next == "p" : std::ranges::count(kDayHalves, next) > 0;
}

// "347 pm" has lost its colon, and in "may third nineteen ten" a year is not "19:10".
bool mistakes_a_time(std::span<const Word> passage, size_t first, size_t last,
                     std::string_view text) {
  const size_t digits = leading_digits(text);
  if (digits == 0) return false;
  size_t number = last - 1;
  while (number > first && !is_number_word(passage[number].key)) --number;
  const bool timed = passage[number].link == Link::kNone && leads_to_day_half(passage, number);
  if (timed) {
    const bool has_minutes = number > first && passage[first].link == Link::kNeighbour;
    return digits >= 3 || (has_minutes && text.find_first_of(":.") != digits);
  }
  const bool dated =
      first > 0 && (is_ordinal_word(passage[first - 1].key) || is_month(passage[first - 1].key));
  return dated && digits == 2 && text.substr(2).starts_with(':') && text >= "13";
}

// In "the twelfth one" and "the 12th one", the last word is no number.
bool is_pronoun(std::span<const Word> passage, size_t at) {
  if (at == 0 || passage[at].link != Link::kNone || leads_to_day_half(passage, at)) return false;
  const std::string_view before = passage[at - 1].key;
  const size_t digits = leading_digits(before);
  const bool in_digits = digits > 0 && std::ranges::count(kOrdinalEndings, before.substr(digits));
  return (in_digits || is_ordinal_word(before)) && touches(passage[at - 1], passage[at]);
}

// With no other number beside it, "o" is a letter and "oh" an exclamation.
bool only_ohs(std::span<const Word> passage, size_t first, size_t last) {
  const auto words = passage.subspan(first, last - first);
  const auto is_oh = [](const Word& word) { return word.key == "o" || word.key == "oh"; };
  return std::ranges::any_of(words, is_oh) && std::ranges::all_of(words, [&](const Word& word) {
           return is_oh(word) || !(is_number_word(word.key) || has_digit(word.key));
         });
}

bool has_misshapen_number(const Rewriting& rewriting) {
  const auto& [passage, first, last, tagged, tokens] = rewriting;
  const bool is_ratio = std::ranges::count(tagged, "to", &TaggedWord::text) > 0;
  for (const WrittenToken& token : tokens) {
    if (token.kept) continue;
    if (token.text == "1" && is_pronoun(passage, first + token.first)) return true;
    if (token.text[0] == '0' && only_ohs(passage, first, last)) return true;
    if (is_malformed(token.text, is_ratio) ||
        mistakes_a_time(passage, first + token.first, first + token.last, token.text)) {
      return true;
    }
  }
  for (size_t at = first; at < last; ++at) {
    const bool before_number = at + 1 < passage.size() && is_number_word(passage[at + 1].key);
    const std::string_view key = passage[at].key, fragment = tagged[at - first].tag->fragment;
    if (before_number && fragment == "_&_") return true;
    // To the readings, a sign for inches may also be a silent quote.
    if (among(fragment, '"') && !key.starts_with("inch")) return true;
    // "at this point we" has no decimal point.
    if (key == "point" && among(fragment, '.') && !(before_number && at + 1 < last)) {
      return true;
    }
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
                     const Rewriting& rewriting) {
  const auto words = rewriting.passage.subspan(rewriting.first);
  const auto tagged = rewriting.tagged;
  const size_t at = right.first, right_digits = leading_digits(right.text);
  if (is_ordinal_word(words[at].key)) {
    // "one third" is a fraction.
    if (words[at - 1].key == "one" && left.text.size() <= 3) return false;
    if (right.kept) return true;
  }
  const bool bare = leading_digits(left.text) == left.text.size();
  if (right.text.find(':') == right.text.npos && leads_to_day_half(words, at)) {
    return bare && left.text.size() == 4;
  }
  // A number with its sign or unit is complete.
  if (!left.kept && !bare) return has_digit(left.text);
  // A string of digits may be grouped, but drops none off its end.
  const bool in_string = is_digit_word(words[at - 1].key) && is_digit_word(words[at].key) &&
                         at > left.first + 1 && words[at - 2].link == Link::kNeighbour;
  if (in_string) return right_digits >= 3;
  // So is a year.
  if (!left.kept && left.text.size() >= 4) return true;
  if (left.kept || right.kept) return false;
  // "19 84" and "3 47" are one number cut in two, unless the model hears a break; "45 37" is not.
  return left.text.size() > 2 || (left.text.size() == 2 && left.text > "20") || right_digits > 2 ||
         right_digits < left.text.size() ||
         tagged[at - 1].semiotic_class != tagged[at].semiotic_class ||
         words[at - 1].decision->mark_costs[0] > 0;
}

bool splits_a_number(const Rewriting& rewriting) {
  const auto words = rewriting.passage.subspan(rewriting.first, rewriting.last - rewriting.first);
  const auto tokens = rewriting.tokens;
  const auto stays_a_number = [](const WrittenToken& token) {
    return token.kept && is_number_word(token.text) && !is_large_scale(token.text);
  };
  if (std::ranges::count(words, Link::kAmount, &Word::link) > 0 &&
      std::ranges::any_of(tokens, stays_a_number)) {
    return true;
  }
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
        if (!may_stand_apart(left, right, rewriting)) return true;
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
      case Link::kAmount:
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

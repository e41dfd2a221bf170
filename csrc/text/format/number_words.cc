#include "text/format/number_words.h"

#include <algorithm>

#include "lm/vocabulary.h"

namespace verbeam::formatting {
namespace {

enum Kind : uint8_t {
  kOther,
  kDigits,  // already written
  kZero,
  kUnit,
  kTeen,
  kTens,
  kHundred,
  kThousand,
  kMillion,
  kBillion,
  kTrillion,
  kPart,    // "thirds", "eighties"
  kPlural,  // the end of "747s" or "1999's"
  kMonth,
  kSuffix,  // stays with the number before it
  kCue,     // not a number, but often rewritten
};

struct Sense {
  bool number() const { return kind >= kZero && kind <= kTrillion; }
  bool scale() const { return kind >= kThousand && kind <= kTrillion; }

  Kind kind = kOther;
  bool ordinal = false;
};

class Senses {
 public:
  Senses() : senses_(1) {
    add({kZero}, "zero oh o nought");
    add({kUnit}, "one two three four five six seven eight nine");
    add({kUnit, true}, "first second third fourth fifth sixth seventh eighth ninth");
    add({kTeen}, "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen");
    add({kTeen, true}, "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth");
    add({kTeen, true}, "seventeenth eighteenth nineteenth");
    add({kTens}, "twenty thirty forty fifty sixty seventy eighty ninety");
    add({kTens, true}, "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth");
    add({kTens, true}, "ninetieth");
    Kind scale = kHundred;
    for (const std::string name : {"hundred", "thousand", "million", "billion", "trillion"}) {
      add({scale}, name);
      add({scale, true}, name + "th");
      scale = static_cast<Kind>(scale + 1);
    }
    add({kPart}, "halves thirds fourths fifths sixths sevenths eighths ninths tenths sixteenths");
    add({kPart}, "hundredths thousandths hundreds tens twenties thirties forties fifties sixties");
    add({kPart}, "seventies eighties nineties");
    add({kPlural}, "ones twos threes fours fives sixes sevens eights nines");
    add({kPlural}, "one's two's three's four's five's six's seven's eight's nine's");
    add({kMonth}, "january february march april may june july august september october");
    add({kMonth}, "november december");
    add({kSuffix}, "percent dollars euros pounds cent cents am pm a.m p.m o'clock");
    add({kCue}, "dot mister");
  }

  Sense of(std::string_view key) const {
    const WordId id = words_.find(key);
    if (id != kNoWord) return senses_[id];
    return {!key.empty() && is_digit(key.back()) ? kDigits : kOther};
  }

 private:
  void add(Sense sense, std::string_view words) {
    while (!words.empty()) {
      const std::string_view word = words.substr(0, words.find(' '));
      words.remove_prefix(std::min(words.size(), word.size() + 1));
      words_.add(word);
      senses_.push_back(sense);
    }
  }

  Vocabulary words_;
  std::vector<Sense> senses_;
};

Sense sense_of(std::string_view key) {
  static const Senses senses;
  return senses.of(key);
}

bool is_currency(std::string_view key) {
  return key.starts_with("dollar") || key.starts_with("euro") || key.starts_with('$') ||
         key.starts_with("€");
}

// Each rule takes the word where it may start and gives the word after it, or its start.
class NumberParser {
 public:
  // Past the end of `words`, nothing matches.
  explicit NumberParser(std::span<const Word> words) : words_(words) {}

  size_t number(bool after_month) const {
    // "june thirty | two thousand nineteen"
    if (after_month && is(0, kTens) && key(1) == "two" && is(2, kThousand)) return 1;
    const size_t whole = is(0, kZero) ? 1 : cardinal();
    if (whole > 0 && sense(whole - 1).ordinal) return whole;
    size_t end = whole;
    if (key(whole) == "point") {
      size_t digit = whole + 1;
      while (is(digit, kZero) || (is(digit, kUnit) && !sense(digit).ordinal)) ++digit;
      if (whole > 0 && !sense(digit).ordinal) digit = below_hundred(digit, digit <= whole + 1);
      if (digit > whole + 1) end = digit;
    } else if (whole > 0 && key(whole) == "and" && key(whole + 1) == "a" &&
               (key(whole + 2) == "half" || key(whole + 2) == "quarter")) {
      end = whole + 3;
    } else if (whole > 0 && is(whole, kPart) && !is(0, kDigits)) {
      return whole + 1;
    } else if (whole > 0 && is(whole, kPlural) &&
               (is(whole - 1, kTens) || is(whole - 1, kHundred))) {
      return whole + 1;
    }
    return end > whole && sense(end).scale() ? end + 1 : end;
  }

 private:
  // A word that punctuation parts from the one before is out of reach, but for the comma of
  // "two thousand, three hundred".
  std::string_view key(size_t at, bool over_comma = false) const {
    if (at >= words_.size()) return {};
    if (at == 0 || touches(words_[at - 1], words_[at])) return words_[at].key;
    const Word& before = words_[at - 1];
    const bool comma = before.trail == "," && before.gap == " " && words_[at].lead.empty();
    return comma && (over_comma || at == past_comma_) ? words_[at].key : std::string_view();
  }
  Sense sense(size_t at) const { return sense_of(key(at)); }
  bool is(size_t at, Kind kind) const { return sense(at).kind == kind; }

  size_t below_hundred(size_t at, bool allowed = true) const {
    const Sense first = sense(at);
    if (!allowed || first.kind < kUnit || first.kind > kTens) return at;
    // "a twenty | second delay" may be two words.
    const bool goes_on =
        first.kind == kTens && !first.ordinal && is(at + 1, kUnit) && key(at + 1) != "second";
    return at + 1 + goes_on;
  }

  size_t group(size_t at) const {
    size_t end = at == 0 && is(0, kDigits) ? 1 : below_hundred(at);
    if ((end > at && sense(end - 1).ordinal) || !is(end, kHundred)) return end;
    if (sense(end++).ordinal) return end;
    const size_t rest = end + (key(end) == "and"), rest_end = below_hundred(rest);
    if (!is(rest_end, kHundred)) return rest_end > rest ? rest_end : end;
    // "one hundred fifty | one hundred", but "one hundred and | two hundred"
    return rest_end == rest + 2 ? rest + 1 : end;
  }

  size_t cardinal() const {
    size_t end = group(0);
    while ((end == 0 || !sense(end - 1).ordinal) && sense(end).scale()) {
      const Sense scale = sense(end++);
      if (scale.ordinal) break;
      if (sense(end).kind > scale.kind && sense(end).scale()) continue;
      const bool comma = key(end).empty() && !key(end, true).empty();
      past_comma_ = end;
      const size_t rest = end + (key(end) == "and"), rest_end = group(rest);
      const Sense next = sense(rest_end);
      // "one million | two million"; "two thousand, | three people"
      const bool apart = rest_end == rest || (next.scale() && next.kind >= scale.kind) ||
                         (comma && !next.scale() && !is(below_hundred(rest), kHundred));
      if (apart) {
        past_comma_ = 0;
        break;
      }
      end = rest_end;
    }
    return end;
  }

  std::span<const Word> words_;
  mutable size_t past_comma_ = 0;
};

}  // namespace

bool is_number_word(std::string_view key) { return sense_of(key).number(); }
bool is_ordinal_word(std::string_view key) { return sense_of(key).ordinal; }
bool is_month(std::string_view key) { return sense_of(key).kind == kMonth; }

bool is_digit_word(std::string_view key) {
  const Sense sense = sense_of(key);
  return sense.kind == kZero || (sense.kind == kUnit && !sense.ordinal);
}

bool is_large_scale(std::string_view key) {
  const Sense sense = sense_of(key);
  return sense.scale() && sense.kind >= kMillion && !sense.ordinal;
}

bool touches(const Word& word, const Word& next) {
  return word.trail.empty() && !word.has_mark && next.lead.empty() &&
         next.first_token <= word.last_token + 1;
}

void link_numbers(std::span<Word> words) {
  constexpr size_t kNever = SIZE_MAX - 1;
  size_t last_end = kNever;  // of the last cardinal that was said in words
  for (size_t at = 0; at < words.size();) {
    const Sense first = sense_of(words[at].key);
    size_t size = 0;
    if (first.number() || first.kind == kDigits || words[at].key == "point") {
      const bool after_month = at > 0 && sense_of(words[at - 1].key).kind == kMonth;
      size = NumberParser(words.subspan(at)).number(after_month);
    }
    if (size == 0) {
      ++at;
      continue;
    }
    const size_t end = at + size;
    for (size_t i = at; i + 1 < end; ++i) words[i].link = Link::kSame, words[i].unbroken = true;
    const bool said = first.kind != kDigits;
    if (said && at > 0 && touches(words[at - 1], words[at])) {
      Word& before = words[at - 1];
      if (last_end == at) {
        before.link = Link::kNeighbour;
      } else if (last_end + 1 == at && (before.key == "to" || before.key == "past") &&
                 touches(words[at - 2], before)) {
        before.link = words[at - 2].link = Link::kRange;
      }
    }
    if (end < words.size() && sense_of(words[end].key).kind == kSuffix) {
      words[end - 1].unbroken = true;
      // "five dollars | and | ten cents" is one amount.
      const size_t sign = at - 1 - (at > 0 && words[at - 1].key == "and");
      if (words[end].key.starts_with("cent") && sign < at && is_currency(words[sign].key)) {
        words[sign].unbroken = words[at - 1].unbroken = true;
        const size_t whole = sign - (sign > 0 && is_number_word(words[sign - 1].key));
        for (size_t i = whole; i < end; ++i) {
          if (words[i].link == Link::kNone) words[i].link = Link::kAmount;
        }
      }
    }
    // An "oh" that starts a run is as likely an exclamation.
    const bool exclaims = size == 1 && first.kind == kZero && words[at].key != "zero";
    const bool open = said && !is_ordinal_word(words[end - 1].key) && !(exclaims && last_end != at);
    last_end = open ? end : kNever;
    at = end;
  }
}

bool invites_rewriting(std::span<const std::string_view> keys) {
  Sense before;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Sense sense = sense_of(keys[i]);
    const bool after_digits = before.kind == kDigits;
    if (sense.number() && !(after_digits && is_large_scale(keys[i]))) return true;
    if (sense.kind == kPart || sense.kind == kCue) return true;
    if (after_digits && (keys[i] == "percent" || keys[i] == "dollars")) return true;
    if (i > 0 && keys[i].size() == 1 && keys[i - 1].size() == 1 && !after_digits) return true;
    before = sense;
  }
  return false;
}

}  // namespace verbeam::formatting

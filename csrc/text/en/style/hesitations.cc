// Fillers and stutters. Only the little words are taken for stutters: others are doubled on purpose
// too often, as in "very very", "bye bye" and "Bora Bora".

#include "base/ascii.h"
#include "text/en/style/style.h"
#include "text/en/writing/lexicon.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

// The words around a place, as far as no mark parts them from it.
struct Around {
  std::string_view before(size_t at) const {
    return at > 0 && words[at - 1].after < HeardWord::kComma ? words[at - 1].key : "";
  }
  std::string_view after(size_t at) const {
    return at + 1 < words.size() && words[at].after < HeardWord::kComma ? words[at + 1].key : "";
  }

  std::span<const HeardWord> words;
};

// "ummm" as "um"
std::string shortened(std::string_view key) {
  std::string letters(key);
  letters.erase(std::unique(letters.begin(), letters.end()), letters.end());
  return letters;
}

bool is_part_of_number(std::string_view key) {
  const Sense& sense = sense_of(key);
  return sense.number.is_number() || sense.repeats || has_digit(key);
}

bool is_contraction(std::string_view key) {
  const size_t apostrophe = key.find('\'');
  return apostrophe != key.npos &&
         (key.ends_with("n't") || key == "let's" ||
          sense_of(key.substr(0, apostrophe)).has(kFunctionWord | kPronoun));
}

bool is_little_word(std::string_view key) {
  return sense_of(key).has(kFunctionWord | kPronoun) || is_contraction(key) ||
         is_among(key,
                  {"because", "about", "why", "do", "can", "will", "would", "could", "should"});
}

bool is_conjunction(std::string_view key) {
  return is_among(key, {"and", "but", "or", "if", "because"});
}

bool is_auxiliary(std::string_view key) {
  return key.ends_with("n't") ||
         is_among(key, {"am", "is", "are", "was", "were", "do", "does", "did", "have", "has", "had",
                        "can", "could", "will", "would", "should"});
}

// A clause may start after it, and it seldom takes a pronoun as its object.
bool leads_to_subject(std::string_view key) {
  return key.empty() || is_conjunction(key) ||
         is_among(key, {"so",    "then",  "that", "as",     "when",    "where",    "while",
                        "what",  "which", "how",  "why",    "whether", "although", "though",
                        "well",  "now",   "yes",  "yeah",   "okay",    "maybe",    "actually",
                        "think", "guess", "hope", "suppose"});
}

// More must follow it, so it is never the end of one phrase and the start of the next.
bool ends_no_phrase(std::string_view key) {
  return (is_determiner(key) && key != "his") || is_conjunction(key) ||
         is_among(key, {"i", "we", "he", "she", "they", "than"}) ||
         (is_contraction(key) && !key.ends_with("n't"));
}

// "two a a batteries", "a s c i i", "world war i i think"
bool is_spelled(const Around& around, size_t first) {
  const std::string_view key = around.words[first].key, before = around.before(first),
                         after = around.after(first + 1);
  const auto is_other_letter = [&](std::string_view word) {
    return word != key && sense_of(word).has(kLetter);
  };
  const NumberWord next = sense_of(after).number;
  if (is_other_letter(before) || is_other_letter(after) || names_by_letter(before) ||
      sense_of(before).has(kRegnal | kLabel)) {
    return true;
  }
  // An article has a noun to follow, which "a a a of five centimetres" lacks.
  size_t last = first;
  while (around.after(last) == key) ++last;
  const bool lacks_noun = sense_of(around.after(last)).has(kFunctionWord);
  const bool before_plural =
      after.ends_with('s') && !after.ends_with("ss") && !after.ends_with("us");
  return key == "a" &&
         (is_part_of_number(before) || (before != key && is_determiner(before)) || before_plural ||
          lacks_noun || (next.is_number() && next.rank < NumberWord::kHundred));
}

Repeat repeat_of_word(const Around& around, size_t at) {
  const std::string_view key = around.words[at].key, before = around.before(at);
  // The one before has stayed, so these are meant as it was: "stage i i i".
  if (before == key) return Repeat::kMeant;
  if (key.size() == 1 && is_spelled(around, at)) return Repeat::kMeant;
  // A subject after its verb may end a phrase: "so do i i love it", "where is she she is out".
  if (sense_of(key).has(kPronoun) && is_auxiliary(before)) return Repeat::kMeantAtPhraseEnd;
  // "my my" on its own is an exclamation.
  if (ends_no_phrase(key)) return around.after(at + 1).empty() ? Repeat::kMeant : Repeat::kStutter;
  if (key == "that") {
    return before.empty() || is_conjunction(before) ? Repeat::kStutter : Repeat::kMeant;
  }
  // After most words, the first is an object and the second a subject: "i warned you you would".
  if (is_among(key, {"you", "it"}) && !leads_to_subject(before)) return Repeat::kMeant;
  // After a verb or its object, the first may be the verb's: "check in in the evening".
  if (is_among(key, {"in", "on"}) && !before.empty() && !is_conjunction(before))
    return Repeat::kMeant;
  const bool often_twice = is_among(
      key, {"had", "her", "do", "does", "did", "so", "there", "can", "will", "not", "over", "why"});
  return often_twice ? Repeat::kMeant : Repeat::kMeantAtPhraseEnd;
}

// "over and over and over", "step by step by step"
bool is_chain(const Around& around, size_t first, size_t size) {
  const std::span<const HeardWord> phrase = around.words.subspan(first, size);
  const auto links = [](const HeardWord& word) {
    return is_among(word.key, {"and", "or", "by", "after", "to"});
  };
  return (links(phrase.front()) && around.before(first) == phrase.back().key) ||
         (links(phrase.back()) && around.after(first + 2 * size - 1) == phrase.front().key &&
          !ends_no_phrase(phrase.front().key));
}

}  // namespace

bool is_filler(std::span<const HeardWord> words, size_t at) {
  const std::string_view key = words[at].key;
  const std::string plain = shortened(key);
  const bool hums = plain == "hm" && key != plain;
  if (!hums && (!sense_of(plain).has(kFiller) || key == "err")) return false;
  const Around around{words};
  const std::string_view before = around.before(at), after = around.after(at);
  // An answer or an exclamation, unless the "oh" is a zero.
  const bool exclaims =
      after == "oh" && !is_part_of_number(before) && !is_part_of_number(around.after(at + 1));
  if ((plain == "uh" && (after == "huh" || exclaims)) || (plain == "ah" && after == "ha"))
    return false;
  // The emergency room. A speaker who falters after "the" often says it again.
  return !(key == "er" && is_among(before, {"the", "an"}) && after != before);
}

Repeat repeat(std::span<const HeardWord> words, size_t first, size_t size) {
  const Around around{words};
  const std::span<const HeardWord> phrase = words.subspan(first, size);
  if (!is_little_word(phrase[0].key) ||
      std::ranges::any_of(phrase, is_part_of_number, &HeardWord::key))
    return Repeat::kMeant;
  if (size == 1) return repeat_of_word(around, first);
  const auto is_letter = [](const HeardWord& word) { return word.key.size() == 1; };
  if (phrase[0].key == phrase[1].key || std::ranges::all_of(phrase, is_letter) ||
      is_chain(around, first, size)) {
    return Repeat::kMeant;
  }
  return ends_no_phrase(phrase.back().key) ? Repeat::kStutter : Repeat::kMeantAtPhraseEnd;
}

}  // namespace verbeam::formatting::en

#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A grammar lists the well-formed ways to write each stretch of spoken words. It reads no meaning
// into the text around them: that is the tagger's work. Costs are in nats.
namespace verbeam::formatting {

// No candidate has more words, and a longer run of number words stays as it is.
inline constexpr size_t kLongestSpan = 48;

// What a tagger tells apart. Its labels are these names, with "_" before a span's first word.
enum class Shape : uint8_t {
  kPlain,
  kCardinal,     // 1,204
  kCompound,     // 30-second
  kOrdinal,      // 21st
  kRoman,        // VIII
  kDecimal,      // 0.45
  kBareDecimal,  // .45
  kFraction,     // 3/8
  kDigits,       // 1204
  kTelephone,
  kCode,  // AB7492X
  kPostcode,
  kLetters,   // FBI
  kSpelling,  // N-G-O
  kMoney,
  kPrice,  // 49.99
  kMeasure,
  kRange,  // $15,000 to $20,000
  kScore,  // 6-4
  kRatio,  // 120/80
  kTime,
  kDate,
  kVersion,
  kElectronic,
};

struct ShapeNames {
  const char* label;
  const char* semiotic_class;  // the nearest of Thutmose's classes
  const char* kind;            // for users, unless the candidate knows better
};

inline constexpr ShapeNames kShapes[] = {
    {"PLAIN", "PLAIN", nullptr},
    {"CARDINAL", "CARDINAL", "cardinal"},
    {"COMPOUND", "CARDINAL", "measure"},
    {"ORDINAL", "ORDINAL", "ordinal"},
    {"ROMAN", "ORDINAL", "ordinal"},
    {"DECIMAL", "DECIMAL", "decimal"},
    {"BARE_DECIMAL", "DECIMAL", "decimal"},
    {"FRACTION", "FRACTION", "fraction"},
    {"DIGIT", "DIGIT", "digits"},
    {"TELEPHONE", "TELEPHONE", "telephone"},
    {"CODE", "ADDRESS", "code"},
    {"POSTCODE", "ADDRESS", "postcode"},
    {"LETTERS", "LETTERS", "letters"},
    {"SPELLING", "LETTERS", "spelling"},
    {"MONEY", "MONEY", "money"},
    {"PRICE", "MONEY", "money"},
    {"MEASURE", "MEASURE", "measure"},
    {"RANGE", "CARDINAL", "range"},
    {"SCORE", "CARDINAL", "score"},
    {"RATIO", "FRACTION", "ratio"},
    {"TIME", "TIME", "time"},
    {"DATE", "DATE", "date"},
    {"VERSION", "DECIMAL", "version"},
    {"ELECTRONIC", "ELECTRONIC", "url"},
};
static_assert(std::size(kShapes) == size_t(Shape::kElectronic) + 1);

inline const ShapeNames& names_of(Shape shape) { return kShapes[static_cast<size_t>(shape)]; }

// A spoken word, and what parts it from the next.
struct HeardWord {
  enum Break : uint8_t { kSpace, kHyphen, kComma, kMark };

  std::string_view key;  // in lower case; empty if the word must stay as it is
  Break after = kSpace;
  float pause = 0;  // in seconds
};

// The place between a word and the next.
struct Gap {
  // Of ending or starting a written form here.
  float cost = 0;
  // A listener hears one number across it, so a written form cannot start after a kept word.
  bool tied = false;
  // No mark may be put here.
  bool unbroken = false;
};

// One way to write the words [first, last).
struct Candidate {
  uint32_t first, last;
  Shape shape;
  float cost;  // of how unusual the reading is
  std::string text;
  const char* kind;
  std::string_view unit = {};
  // A word of its text that multiplies the number before it, such as "million".
  std::string_view scale = {};
  // Its number is in digits already, so no tagger need be asked.
  bool certain = false;
  // Its words also have a reading with other numbers, which only the speaker could rule out. Where
  // it wins, they stay words.
  bool ambiguous = false;
  // Where a tagger finds several numbers side by side, it may have found this: a range, or a
  // telephone number that ends in "two thousand". Each word that it so labels costs this much.
  float cost_in_parts = INFINITY;
  // It may then keep the words before this one, as the "two to" of "two to three million".
  uint32_t second_end = 0;

  // The numbers that it states, without what only groups their digits. With `unit`, its value.
  std::vector<std::string> numbers() const;
};

class Grammar {
 public:
  virtual ~Grammar() = default;

  // One for each word.
  virtual std::vector<Gap> gaps(std::span<const HeardWord> words) const = 0;
  // In the order of their first words.
  virtual std::vector<Candidate> candidates(std::span<const HeardWord> words,
                                            std::span<const Gap> gaps) const = 0;

  // For each word, the kind of the card, telephone or account number that it is part of, or null.
  virtual std::vector<const char*> private_numbers(std::span<const HeardWord> words) const = 0;

  // The digits that the first of these words puts in a written form, if it is a number's word.
  virtual std::string digits_for(std::span<const HeardWord> words) const = 0;
  virtual bool is_number_word(std::string_view key) const = 0;
  // Whether the two sides of a hyphen are one number, as in "sixty-four" but not "forty-fifty".
  virtual bool is_one_number(std::string_view left, std::string_view right) const = 0;
  // Whether the words break off within a number, as "two point" does.
  virtual bool breaks_off(std::span<const HeardWord> words) const = 0;
  // Whether a dot after the word need not end a sentence.
  virtual bool is_abbreviation(std::string_view key) const = 0;
  // Whether these words, between two numbers, make one expression of them: "to", "out of".
  virtual bool joins_numbers(std::string_view before_both,
                             std::span<const HeardWord> words) const = 0;
  // Whether the word is too common to show what a number counts.
  virtual bool is_function_word(std::string_view key) const = 0;
};

}  // namespace verbeam::formatting

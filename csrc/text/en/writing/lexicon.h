#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/en/number_parser.h"

// What the grammar knows of single words, and of the names of units.
namespace verbeam::formatting::en {

using text::NumberWord;

struct UnitName {
  std::vector<std::string_view> words;
  std::string_view symbol;
  bool currency = false;
  // Only of one, as in "a ten milligram tablet". "Percent" is of any number.
  bool singular = false;
};

struct Sense {
  enum Flag : uint32_t {
    kLetter = 1 << 0,
    kMonth = 1 << 1,
    kDomain = 1 << 2,
    kFunctionWord = 1 << 3,
    kPronoun = 1 << 4,
    kStreet = 1 << 5,
    kFiller = 1 << 6,
    kSpan = 1 << 7,   // a unit that stays a word, in the singular: "minute", "inch"
    kSpans = 1 << 8,  // and in the plural
    kMinorCoin = 1 << 9,
    kNumbered = 1 << 10,   // "chapter", "war"
    kRegnal = 1 << 11,     // "henry"
    kLabel = 1 << 12,      // "room", "flight"
    kTelephone = 1 << 13,  // "call", "dial"
    kPostcode = 1 << 14,   // "zip"
    kCard = 1 << 15,       // "card"
    kOpensForm = 1 << 16,  // no number, but a written form may start with it
    kAbbreviation = 1 << 17,
    kLooseScale = 1 << 18,  // "lakh"
    kAccount = 1 << 19,     // "account"
    kSecret = 1 << 20,      // "pin"
    kStage = 1 << 21,       // "day", as in "day two"
    kSoftware = 1 << 22,    // whose releases have a point: "python"
    kDose = 1 << 23,        // "puff"
    kDoses = 1 << 24,       // "puffs"
    kHowOften = 1 << 25,    // it opens a prescription's directions: "twice", "as"
    kContainers = 1 << 26,  // counted, and known by a small size: "bottles", "bills"
    kTrade = 1 << 27,       // it speaks of money: "paid", "fee"
  };

  bool has(uint32_t wanted) const { return flags & wanted; }

  NumberWord number;
  uint32_t flags = 0;
  uint8_t repeats = 0;          // two for "double"
  std::vector<UnitName> units;  // whose names start with this word, longest first
};

const Sense& sense_of(std::string_view key);

}  // namespace verbeam::formatting::en

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/readings/reading.h"
#include "text/readings/tokens.h"

namespace verbeam::text {

// The semiotic classes of Sproat and Jaitly's text normalization data.
enum class Kind : uint8_t {
  kPlain,
  kPunct,
  kVerbatim,
  kLetters,
  kCardinal,
  kOrdinal,
  kDecimal,
  kFraction,
  kDigit,
  kMoney,
  kMeasure,
  kDate,
  kTime,
  kTelephone,
  kAddress,
  kElectronic,
};

std::string_view name_of(Kind kind);

// One way to take tokens [begin, end).
struct Span {
  enum Use : uint8_t {
    kRewritten,  // Its usual reading replaces it.
    kSpelled,    // Usually read in its own way, but fine as it is written ("FBI").
    kAsWritten,
    kOther,  // Valid here, but not what is usually meant.
  };

  int begin, end;
  Kind kind;
  Use use;
  Reading reading;
  bool numeric;       // It holds a number that is not written in words.
  Reading unit = {};  // The names of the unit or currency that it is written with, if any.

  bool usual() const { return use == kRewritten || use == kAsWritten; }
};

// Whether two spans name units that cannot be the same, though they may sound so: "°C" and "°F"
// are both "degrees", and "mW" and "MW" are both "m w".
bool units_differ(const Span& one, const Span& other);

// A language's rules, at work on one text. An arena must be in use.
class SpanFinder {
 public:
  enum Mode {
    kUsual,     // Only the usual path.
    kEveryWay,  // Every path.
    kFragment,  // Every path, of a text that was cut from its context: "V" may be "the fifth".
  };

  // No rule looks farther than this many tokens to either side.
  static constexpr int kReach = 512;

  virtual ~SpanFinder() = default;

  // Adds the spans that start at a token, best first and the usual one among them. Tokens come
  // in order.
  virtual void find(int token, std::vector<Span>& spans) = 0;
};

// The spans of one text. Each path from its first token to its last is a way to read it.
class SpanGraph {
 public:
  SpanGraph(const Tokens& tokens, SpanFinder& finder);

  // By first token, then best first. Tokens that lie inside every span around them start none.
  std::span<const Span> spans() const { return spans_; }
  std::span<const Span> spans_at(int token) const {
    return spans().subspan(first_span_[token], first_span_[token + 1] - first_span_[token]);
  }
  // What `normalize` takes at a token, and what a speaker would.
  const Span& written_choice(int token) const;
  const Span& spoken_choice(int token) const;

 private:
  std::vector<Span> spans_;
  std::vector<int> first_span_;
};

}  // namespace verbeam::text

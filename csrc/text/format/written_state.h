#pragma once

#include <span>
#include <vector>

#include "text/format/passage.h"

// How far a text is written already, and what follows from that.
namespace verbeam::formatting {

struct Formatter;

enum class WrittenState {
  kSpoken,
  // Without marks or capitals the formatter's own output does not look finished, so digits may be
  // the only sign that a text is that.
  kWrittenIfDigits,
  // It gets no more marks or capitals.
  kFinished,
};

// A live text is never taken as written.
WrittenState written_state(const Passage& passage, const Formatter& formatter, bool live);

// By word: how much more clearly than usual a candidate that starts there must win.
std::vector<float> reluctance_by_word(std::span<const PassageWord> words, WrittenState state);

}  // namespace verbeam::formatting

#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "text/format/passage.h"
#include "text/tagger/tags.h"

namespace verbeam::formatting {

// Whether `spoken` is a way to read `written`.
using ReadingCheck = std::function<bool(std::string_view written, std::string_view spoken)>;

// Words [first, last) of a passage, with the tags on trial and what they spell.
struct Rewriting {
  std::span<const Word> passage;
  size_t first, last;
  std::span<const TaggedWord> tagged;
  std::span<const WrittenToken> tokens;
};

// Whether English words may be written so: they are a reading of the tokens, and no number is
// split or half converted.
bool keeps_value(const Rewriting& rewriting, const ReadingCheck& is_reading);

// Whether the fragment would join a kept word on that side: by a symbol, as "@" and "-19" do, or
// as the "u" of "u k's".
bool joins_word_before(const Tag& tag);
bool joins_word_after(const Tag& tag, std::string_view word);

}  // namespace verbeam::formatting

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "text/format/timed_words.h"

namespace verbeam::formatting {

// A word that names no speaker belongs to the turn that it stands in.
inline bool changes_speaker(std::string_view speaker, const TimedWord& word) {
  return !speaker.empty() && !word.speaker.empty() && word.speaker != speaker;
}

bool has_several_speakers(std::span<const TimedWord> words);

// A text for each run of one speaker's words. Sorting by time shuffles the words of two who speak
// at once, so a speaker who talks on through another's words keeps the turn, and those follow it.
std::vector<TimedText> turns_of(std::span<const TimedWord> words);

}  // namespace verbeam::formatting

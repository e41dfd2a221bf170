#include "text/format/turns.h"

#include <algorithm>
#include <unordered_map>

namespace verbeam::formatting {
namespace {

// A speaker who is silent for this many seconds has given up the turn.
constexpr double kYieldingPause = 0.6;
// Times that differ by less only touch.
constexpr double kRounding = 0.005;

// `words` runs from a speaker's word to the same speaker's next.
bool talks_through(std::span<const TimedWord> words) {
  const TimedWord &last = words[0], &first_other = words[1];
  const TimedWord &last_other = words[words.size() - 2], &next = words.back();
  for (const TimedWord* word : {&last, &first_other, &last_other, &next}) {
    if (!word->start || !word->end) return false;
  }
  const bool by_time = *last.start <= *first_other.start && *last_other.start <= *next.start;
  const bool overlaps =
      *first_other.start + kRounding < *last.end || *next.start + kRounding < *last_other.end;
  return by_time && overlaps && *next.start - *last.end < kYieldingPause &&
         std::string_view(".?!").find(last.text.back()) == std::string_view::npos;
}

}  // namespace

bool has_several_speakers(std::span<const TimedWord> words) {
  std::string_view speaker;
  return std::ranges::any_of(words, [&](const TimedWord& word) {
    if (speaker.empty()) speaker = word.speaker;
    return changes_speaker(speaker, word);
  });
}

std::vector<TimedText> turns_of(std::span<const TimedWord> words) {
  struct Place {
    size_t turn, word;
  };
  std::unordered_map<std::string_view, Place> latest;
  std::vector<TimedText> turns(!words.empty());
  std::string_view speaker;
  for (size_t at = 0, turn = 0; at < words.size(); ++at) {
    const TimedWord& word = words[at];
    const bool changes = changes_speaker(speaker, word);
    if (changes) {
      const auto before = latest.find(word.speaker);
      const bool goes_on =
          before != latest.end() && talks_through(words.first(at + 1).subspan(before->second.word));
      turn = goes_on ? before->second.turn : turns.size();
      if (!goes_on) turns.emplace_back();
    }
    if (!word.speaker.empty()) speaker = word.speaker;
    latest[speaker] = {turn, at};
    turns[turn].words.push_back(word);
    if (changes) turns[turn].words.back().attached = false;
  }
  for (TimedText& turn : turns) turn.text = joined(turn.words);
  return turns;
}

}  // namespace verbeam::formatting

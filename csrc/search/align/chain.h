#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace verbeam::align {

// So many matching letters close together are no chance.
inline constexpr uint32_t kFewestAlone = 20;

// Letters, and the places among them where a word may start, in order.
struct LetterSequence {
  std::string_view letters;
  std::span<const uint32_t> starts;
};

// Letters that were heard just as they are written.
struct Match {
  uint32_t heard, written, length;

  uint32_t heard_end() const { return heard + length; }
  uint32_t written_end() const { return written + length; }
};

// How many letters must match before it is no chance that a match lies so far from the last.
float letters_to_cross(const Match& from, const Match& to);

// The likeliest series of matches that advances through both texts. A long match is worth more,
// and a leap from one to the next costs more the farther it goes, so what matches by chance stays
// out. Time grows with the length, however often a passage repeats. If `weak`, it tries shorter
// matches too, as noisy speech needs.
std::vector<Match> chain_of_matches(LetterSequence heard, LetterSequence written, bool weak);

}  // namespace verbeam::align

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace verbeam::formatting {

enum class Swap : uint8_t { kNone, kPrevious, kNext, kRunStart };

// What one spoken word becomes.
struct Tag {
  // Takes the spelling of a labelled row (<SELF>, <DELETE>, _19) or of a label map (KEEP, DELETE,
  // DELETE|_19).
  static Tag parse(std::string_view label);

  bool deletes() const { return !keeps && fragment.empty(); }
  // As in a labelled row.
  std::string name() const;

  bool keeps = false;
  Swap swap = Swap::kNone;
  std::string fragment;  // each `_` is the edge of a written token
};

struct TaggedWord {
  std::string_view text;
  const Tag* tag;
  uint32_t semiotic_class;
};

// A written token and the spoken words [first, last) that it came from. Tokens that a swap has
// crossed, or that one fragment holds, share their words.
struct WrittenToken {
  std::string text;
  uint32_t first;
  uint32_t last;
  bool kept;  // it is one spoken word, unchanged
};

// The indices of the words, in the order of their fragments after swaps.
void swap_order(std::span<const TaggedWord> words, std::vector<uint32_t>& order);

// Joins fragments into tokens. A deleted word goes with the token that it lies in or beside.
void render(std::span<const TaggedWord> words, std::span<const uint32_t> order,
            std::vector<WrittenToken>& tokens);

std::string join(std::span<const WrittenToken> tokens);

}  // namespace verbeam::formatting

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lm/byte_reader.h"
#include "lm/lm_view.h"

namespace verbeam {

inline constexpr std::string_view kUnknownText = "<unk>";
inline constexpr std::string_view kBeginText = "<s>";
inline constexpr std::string_view kEndText = "</s>";

// Word i is text[starts[i]] up to text[starts[i + 1]].
struct WordList {
  std::span<const uint32_t> starts;
  std::string_view text;

  uint32_t size() const { return static_cast<uint32_t>(starts.size() - 1); }
  std::string_view operator[](WordId id) const {
    return {text.data() + starts[id], starts[id + 1] - starts[id]};
  }
};

// Numbers words in the order of their first appearance, after <unk>.
class Vocabulary {
 public:
  Vocabulary();

  WordId add(std::string_view word);
  // kNoWord if absent.
  WordId find(std::string_view word) const { return slots_[slot_of(word)].id; }
  WordList words() const { return {starts_, text_}; }
  uint32_t size() const { return words().size(); }

 private:
  // A word of up to 8 bytes is told apart by its slot alone, without a second cache miss.
  struct Slot {
    uint64_t digest = 0;
    uint32_t size = 0;
    WordId id = kNoWord;
  };

  static constexpr uint64_t kSpread = 0x9e3779b97f4a7c15;

  static uint64_t digest_of(std::string_view word) {
    const char* bytes = word.data();
    const size_t size = word.size();
    if (size == 0) return 0;
    if (size < 4) {
      return load<uint8_t>(bytes) | load<uint8_t>(bytes + size / 2) << 8 |
             load<uint8_t>(bytes + size - 1) << 16;
    }
    if (size <= 8) return load<uint32_t>(bytes) | uint64_t{load<uint32_t>(bytes + size - 4)} << 32;
    uint64_t digest = load<uint64_t>(bytes + size - 8);
    for (size_t i = 0; i + 8 < size; i += 8) {
      digest = ((digest ^ digest >> 32) * kSpread) ^ load<uint64_t>(bytes + i);
    }
    return digest;
  }

  size_t slot_of(std::string_view word) const {
    const uint64_t digest = digest_of(word);
    size_t index = (digest ^ digest >> 29) * kSpread >> shift_;
    for (;; index = (index + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[index];
      if (slot.id == kNoWord) return index;
      if (slot.digest == digest && slot.size == word.size() &&
          (word.size() <= 8 || words()[slot.id] == word)) {
        return index;
      }
    }
  }

  void index(WordId id);

  int shift_ = 60;
  std::vector<Slot> slots_;
  std::vector<uint32_t> starts_{0};
  std::string text_;
};

}  // namespace verbeam

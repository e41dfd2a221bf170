#pragma once

#include <memory>
#include <span>

#include "base/transcript.h"

namespace verbeam {

inline std::string_view bytes_of(const Word& word, std::string_view text) {
  return text.substr(word.text_begin, word.text_end - word.text_begin);
}

// A finished Transcript in one allocation of its exact size. Many threads make a batch's results,
// but one has to free them all.
class PackedTranscript {
 public:
  struct Free {
    void operator()(PackedTranscript* packed) const;
  };
  using Pointer = std::unique_ptr<PackedTranscript, Free>;

  // The first of `ranked`, which leads on to the others.
  static Pointer pack(std::span<const Transcript> ranked);
  // This one and those that it leads on to.
  std::vector<Transcript> unpack() const;

  std::span<const Word> words() const { return {reinterpret_cast<const Word*>(this + 1), words_}; }
  std::span<const TimedToken> tokens() const {
    return {reinterpret_cast<const TimedToken*>(words().data() + words_), tokens_};
  }
  std::string_view text() const {
    return {reinterpret_cast<const char*>(tokens().data() + tokens_), bytes_};
  }

  Pointer next;  // the next best
  const double score;
  const BlankCheck blank_check;

 private:
  explicit PackedTranscript(const Transcript& from);

  size_t words_, tokens_, bytes_;
};

}  // namespace verbeam

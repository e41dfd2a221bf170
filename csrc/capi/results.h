#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/packed_transcript.h"
#include "search/updates.h"
#include "verbeam/verbeam.h"

// Results as verbeam.h shows them, each with the storage that it points into.
namespace verbeam::capi {

// Byte pieces can write broken UTF-8, and a NUL, which would cut the string short.
void append_for_c(std::string& out, std::string_view text);

// Only once all are made, so that a failure hands over none.
template <class Owned, class Shown>
void hand_over(std::vector<std::unique_ptr<Owned>>& results, std::span<Shown*> out) {
  for (size_t item = 0; item < out.size(); ++item) out[item] = results[item].release();
}

class WordList {
 public:
  WordList(std::string_view whole, std::span<const Word> words, double frame_seconds);
  WordList(const WordList&) = delete;

  const verbeam_word* data() const { return words_.data(); }

 private:
  std::string texts_;
  std::vector<verbeam_word> words_;
};

class OwnedTranscript : public verbeam_transcript {
 public:
  // `found` holds the best, and then the others.
  OwnedTranscript(std::span<const Transcript> found, double frame_seconds);
  OwnedTranscript(const PackedTranscript& best, double frame_seconds);

 private:
  OwnedTranscript(std::string_view bytes, std::span<const Word> timed_words,
                  std::span<const TimedToken> timed_tokens, double nats, double frame_seconds);
  // Takes it over.
  void add_runner_up(OwnedTranscript* made);

  std::string text_;
  WordList words_;
  std::vector<uint32_t> tokens_and_timesteps_;
  std::vector<std::unique_ptr<OwnedTranscript>> others_;
};

class OwnedUpdate : public verbeam_update {
 public:
  OwnedUpdate(const Update& update, const Transcript& words, double frame_seconds);

 private:
  WordList words_;
};

}  // namespace verbeam::capi

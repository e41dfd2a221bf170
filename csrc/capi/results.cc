#include "capi/results.h"

#include <cstring>

#include "base/utf8.h"
#include "search/align/untimed.h"

namespace verbeam::capi {

void append_for_c(std::string& out, std::string_view text) {
  for (size_t nul; (nul = text.find('\0')) != text.npos; text.remove_prefix(nul + 1)) {
    utf8::append_repaired(out, text.substr(0, nul));
    utf8::append(out, U'\uFFFD');
  }
  utf8::append_repaired(out, text);
}

WordList::WordList(std::string_view whole, std::span<const Word> words, double frame_seconds) {
  if (words.empty()) return;
  texts_.reserve(words.back().text_end - words.front().text_begin + words.size());
  for (const Word& word : words) {
    append_for_c(texts_, bytes_of(word, whole));
    texts_ += '\0';
  }
  words_.reserve(words.size());
  const char* text = texts_.data();
  for (const Word& word : words) {
    words_.push_back({text, seconds_at(word.start_frame, frame_seconds),
                      seconds_at(word.end_frame, frame_seconds), word.start_frame, word.end_frame,
                      confidence_of(word.log_odds), word.boosted});
    if (word.start_frame == kUntimed) {
      words_.back().start = words_.back().end = words_.back().confidence = NAN;
    }
    text += strlen(text) + 1;
  }
}

OwnedTranscript::OwnedTranscript(std::string_view bytes, std::span<const Word> timed_words,
                                 std::span<const TimedToken> timed_tokens, double nats,
                                 double frame_seconds)
    : verbeam_transcript{}, words_(bytes, timed_words, frame_seconds) {
  append_for_c(text_, bytes);
  text = text_.c_str();
  score = nats;
  words = words_.data();
  word_count = timed_words.size();
  token_count = timed_tokens.size();
  tokens_and_timesteps_.resize(2 * token_count);
  for (size_t at = 0; at < token_count; ++at) {
    tokens_and_timesteps_[at] = timed_tokens[at].token;
    tokens_and_timesteps_[token_count + at] = timed_tokens[at].frame;
  }
  tokens = tokens_and_timesteps_.data();
  timesteps = tokens + token_count;
}

OwnedTranscript::OwnedTranscript(std::span<const Transcript> found, double frame_seconds)
    : OwnedTranscript(found[0].text, found[0].words, found[0].tokens, found[0].score,
                      frame_seconds) {
  for (const Transcript& other : found.subspan(1)) {
    add_runner_up(
        new OwnedTranscript(other.text, other.words, other.tokens, other.score, frame_seconds));
  }
}

OwnedTranscript::OwnedTranscript(const PackedTranscript& best, double frame_seconds)
    : OwnedTranscript(best.text(), best.words(), best.tokens(), best.score, frame_seconds) {
  for (const PackedTranscript* other = best.next.get(); other; other = other->next.get()) {
    add_runner_up(new OwnedTranscript(other->text(), other->words(), other->tokens(), other->score,
                                      frame_seconds));
  }
}

void OwnedTranscript::add_runner_up(OwnedTranscript* made) {
  std::unique_ptr<OwnedTranscript> other(made);
  (others_.empty() ? this : others_.back().get())->next = made;
  others_.push_back(std::move(other));
}

OwnedUpdate::OwnedUpdate(const Update& update, const Transcript& words, double frame_seconds)
    : verbeam_update{},
      words_(words.text, std::span(words.words).first(update.end).subspan(update.begin),
             frame_seconds) {
  final_words = words_.data();
  final_count = update.final_end - update.begin;
  tentative_words = final_words + final_count;
  tentative_count = update.end - update.final_end;
  trailing_silence = update.trailing_silence;
}

}  // namespace verbeam::capi

void verbeam_transcript_free(verbeam_transcript* transcript) {
  delete static_cast<verbeam::capi::OwnedTranscript*>(transcript);
}

void verbeam_update_free(verbeam_update* update) {
  delete static_cast<verbeam::capi::OwnedUpdate*>(update);
}

#include "base/packed_transcript.h"

#include <new>

namespace verbeam {

static_assert(alignof(PackedTranscript) >= alignof(Word) && alignof(Word) >= alignof(TimedToken));

PackedTranscript::PackedTranscript(const Transcript& from)
    : score(from.score),
      blank_check(from.blank_check),
      words_(from.words.size()),
      tokens_(from.tokens.size()),
      bytes_(from.text.size()) {
  std::uninitialized_copy_n(from.words.data(), words_, const_cast<Word*>(words().data()));
  std::uninitialized_copy_n(from.tokens.data(), tokens_, const_cast<TimedToken*>(tokens().data()));
  from.text.copy(const_cast<char*>(text().data()), bytes_);
}

void PackedTranscript::Free::operator()(PackedTranscript* packed) const {
  while (packed) {
    PackedTranscript* const following = packed->next.release();
    packed->~PackedTranscript();
    ::operator delete(packed);
    packed = following;
  }
}

PackedTranscript::Pointer PackedTranscript::pack(std::span<const Transcript> ranked) {
  Pointer first;
  Pointer* link = &first;
  for (const Transcript& from : ranked) {
    const size_t bytes = sizeof(PackedTranscript) + std::span(from.words).size_bytes() +
                         std::span(from.tokens).size_bytes() + from.text.size();
    link->reset(new (::operator new(bytes)) PackedTranscript(from));
    link = &(*link)->next;
  }
  return first;
}

std::vector<Transcript> PackedTranscript::unpack() const {
  std::vector<Transcript> ranked;
  for (const PackedTranscript* one = this; one; one = one->next.get()) {
    ranked.push_back({std::string(one->text()),
                      {one->words().begin(), one->words().end()},
                      {one->tokens().begin(), one->tokens().end()},
                      one->score,
                      one->blank_check});
  }
  return ranked;
}

}  // namespace verbeam

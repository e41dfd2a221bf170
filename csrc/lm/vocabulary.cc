#include "lm/vocabulary.h"

#include "base/error.h"

namespace verbeam {
namespace {

constexpr size_t kMaxTextBytes = size_t{1} << 30;

}  // namespace

Vocabulary::Vocabulary() : slots_(size_t{1} << (64 - shift_)) { add(kUnknownText); }

WordId Vocabulary::add(std::string_view word) {
  if (const WordId known = find(word); known != kNoWord) return known;
  if (text_.size() + word.size() > kMaxTextBytes) {
    reject("the distinct words take more than ", kMaxTextBytes, " bytes");
  }
  const WordId id = size();
  text_ += word;
  starts_.push_back(static_cast<uint32_t>(text_.size()));
  if (size() > slots_.size() / 2) {
    --shift_;
    slots_.assign(slots_.size() * 2, {});
    for (WordId earlier = 0; earlier < id; ++earlier) index(earlier);
  }
  index(id);
  return id;
}

void Vocabulary::index(WordId id) {
  const std::string_view word = words()[id];
  slots_[slot_of(word)] = {digest_of(word), static_cast<uint32_t>(word.size()), id};
}

}  // namespace verbeam

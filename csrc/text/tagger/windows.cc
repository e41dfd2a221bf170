#include "text/tagger/windows.h"

#include <algorithm>

namespace verbeam::formatting {
namespace {

uint64_t scramble(std::string_view left, std::string_view right) {
  uint64_t hash = 0;
  for (const std::string_view word : {left, right}) {
    for (const char c : word) hash = (hash + static_cast<uint8_t>(c) + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

// The cut depends on the words around it and not on their position, so after a change the cuts
// soon fall in the same places again.
size_t core_end(std::span<const std::string_view> keys, size_t begin) {
  if (keys.size() - begin <= kLongestCore) return keys.size();
  size_t end = begin + kShortestCore;
  uint64_t lowest = UINT64_MAX;
  for (size_t at = end; at <= begin + kLongestCore; ++at) {
    const uint64_t hash = scramble(keys[at - 1], keys[at]);
    if (hash <= lowest) lowest = hash, end = at;
  }
  return end;
}

}  // namespace

void Windows::assign(Passage& passage, Filter filter, std::vector<Window>& wanted) {
  keys_.clear();
  keys_.reserve(passage.words.size());
  for (const Word& word : passage.words) keys_.push_back(word.key);
  for (size_t begin = 0, end; begin < keys_.size(); begin = end) {
    end = core_end(keys_, begin);
    const size_t first = begin - std::min(begin, kMargin);
    const auto keys =
        std::span(keys_).subspan(first, std::min(keys_.size(), end + kMargin) - first);
    if (filter && !filter(keys)) continue;
    std::string name;
    for (const std::string_view key : keys) (name += key) += ' ';
    auto& decisions = known_[std::move(name)];
    if (!decisions) {
      decisions = std::make_unique<Decision[]>(keys.size());
      wanted.push_back({keys, decisions.get()});
    }
    for (size_t i = begin; i < end; ++i) passage.words[i].decision = &decisions[i - first];
  }
}

}  // namespace verbeam::formatting

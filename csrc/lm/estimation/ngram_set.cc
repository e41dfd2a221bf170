#include "lm/estimation/ngram_set.h"

#include <algorithm>
#include <numeric>

#include "base/interrupt.h"

namespace verbeam {

NgramSet::NgramSet(uint32_t word_count, size_t order) : levels_(order) {
  for (WordId id = 0; id < word_count; ++id) levels_[0].nodes.push_back({0, 0, id, id});
}

uint32_t& NgramSet::Level::slot_of(uint32_t context, WordId word) {
  const uint64_t hash = (uint64_t{context} << 32 | word) * 0x9e3779b97f4a7c15;
  size_t at = hash >> (64 - std::countr_zero(slots.size()));
  for (; slots[at] != kFree; at = (at + 1) & (slots.size() - 1)) {
    const Node& node = nodes[slots[at]];
    if (node.context == context && node.last == word) break;
  }
  return slots[at];
}

std::vector<WordId> NgramSet::words(size_t n, uint32_t index) const {
  std::vector<WordId> found(n);
  for (; n > 0; index = level(n--)[index].context) found[n - 1] = level(n)[index].last;
  return found;
}

void NgramSet::add(std::span<const WordId> ngram) {
  uint32_t index = 0;
  for (size_t n = 1; n <= ngram.size(); ++n) index = extend(n, index, ngram[n - 1]);
}

uint32_t NgramSet::extend(size_t n, uint32_t context, WordId word) {
  if (n == 1) return word;
  Level& own = levels_[n - 1];
  uint32_t& slot = own.slot_of(context, word);
  if (slot != kFree) return slot;
  if (own.nodes.size() == kMaxNgramsPerOrder) {
    reject("there are more than ", kMaxNgramsPerOrder, " ", n, "-grams, which is the limit");
  }
  const Node before = level(n - 1)[context];
  const uint32_t index = slot = own.nodes.size();
  own.nodes.push_back({context, extend(n - 1, before.suffix, word), before.first, word});
  if (own.nodes.size() > own.slots.size() / 2) {
    own.slots.assign(2 * own.slots.size(), kFree);
    InterruptPacer pacer;
    for (uint32_t i = 0; i <= index; ++i, pacer.count()) {
      own.slot_of(own.nodes[i].context, own.nodes[i].last) = i;
    }
  }
  return index;
}

void NgramSet::sort() {
  std::vector<uint32_t> moved_to(size(1));
  std::iota(moved_to.begin(), moved_to.end(), 0);
  for (size_t n = 2; n <= order(); ++n) {
    Level& own = levels_[n - 1];
    own.slots = std::vector<uint32_t>();
    std::vector<uint32_t> ends(size(n - 1) + 1);
    for (Node& node : own.nodes) {
      node.context = moved_to[node.context];
      node.suffix = moved_to[node.suffix];
      ++ends[node.context + 1];
    }
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<std::pair<WordId, uint32_t>> ranked(size(n));
    for (uint32_t i = 0; i < size(n); ++i) {
      ranked[ends[own.nodes[i].context]++] = {own.nodes[i].last, i};
    }
    InterruptPacer pacer;
    for (uint32_t context = 0, begin = 0; context < size(n - 1); begin = ends[context++]) {
      pacer.count(ends[context] - begin);
      std::sort(ranked.begin() + begin, ranked.begin() + ends[context]);
    }
    std::vector<Node> sorted(size(n));
    moved_to.resize(size(n));
    for (uint32_t i = 0; i < size(n); ++i) {
      sorted[i] = own.nodes[ranked[i].second];
      moved_to[ranked[i].second] = i;
    }
    own.nodes = std::move(sorted);
  }
}

}  // namespace verbeam

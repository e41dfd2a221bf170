#include "base/trie.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"

namespace verbeam {
namespace {

constexpr TrieNode kFreeCell{0, kNoNode, kNoValue, -INFINITY};
constexpr uint32_t kFanOut = 256;
constexpr size_t kMaxCells = size_t{1} << 30;

class CellAllocator {
 public:
  explicit CellAllocator(std::vector<TrieNode>& cells) : cells_(cells) {}

  // A base at which every label finds a free cell. Labels ascend.
  uint32_t place(std::span<const uint8_t> labels) {
    const uint32_t first = labels.front();
    while (taken(first_free_)) ++first_free_;
    // Single children fill the holes; a family never looks behind the last one, which keeps
    // the build linear.
    uint32_t cell = labels.size() == 1 ? first_free_ : std::max(first_free_, last_family_);
    const auto collides = [&](uint8_t label) { return taken(cell - first + label); };
    while (std::any_of(labels.begin(), labels.end(), collides)) ++cell;
    if (labels.size() > 1) last_family_ = cell;
    const uint32_t base = cell - first;
    if (base + kFanOut > kMaxCells) reject("the words need more than ", kMaxCells, " trie nodes");
    if (cells_.size() < base + kFanOut) cells_.resize(base + kFanOut, kFreeCell);
    return base;
  }

 private:
  bool taken(uint32_t cell) const { return cell < cells_.size() && cells_[cell].parent != kNoNode; }

  std::vector<TrieNode>& cells_;
  uint32_t first_free_ = kFanOut;  // lower cells would need a negative base for some label
  uint32_t last_family_ = 0;
};

}  // namespace

std::vector<TrieNode> build_trie(std::vector<TrieKey> keys) {
  if (!std::ranges::is_sorted(keys, {}, &TrieKey::bytes))
    std::ranges::sort(keys, {}, &TrieKey::bytes);
  struct Branch {
    NodeId node;
    size_t depth, begin, end;
  };
  std::vector<TrieNode> cells(kFanOut, kFreeCell);
  CellAllocator allocator(cells);
  // Depth first, so that the tail of a word shares cache lines.
  std::vector<Branch> pending{{kRoot, 0, 0, keys.size()}};
  std::vector<uint8_t> labels;
  while (!pending.empty()) {
    const auto [node, depth, begin, end] = pending.back();
    pending.pop_back();
    const size_t first_child = pending.size();
    labels.clear();
    for (size_t i = begin; i < end; ++i) {
      const TrieKey& key = keys[i];
      cells[node].best = std::max(cells[node].best, key.weight);
      if (key.bytes.size() == depth) {
        cells[node].value = std::min(cells[node].value, key.value);
      } else if (const uint8_t byte = key.bytes[depth]; labels.empty() || labels.back() != byte) {
        labels.push_back(byte);
        pending.push_back({kNoNode, depth + 1, i, i + 1});
      } else {
        pending.back().end = i + 1;
      }
    }
    if (labels.empty()) continue;
    const uint32_t base = allocator.place(labels);
    cells[node].base = base;
    for (size_t i = 0; i < labels.size(); ++i) {
      pending[first_child + i].node = base + labels[i];
      cells[base + labels[i]].parent = node;
    }
  }
  return cells;
}

}  // namespace verbeam

#pragma once

#include <cstdint>

#include "base/host_device.h"

namespace verbeam {

using NodeId = uint32_t;
inline constexpr NodeId kRoot = 0;
inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr uint32_t kNoValue = UINT32_MAX;

// A cell of a double-array trie over bytes. Every `base + 255` lies inside the array.
struct alignas(16) TrieNode {
  uint32_t base;   // the child for byte b, if any, is at base + b
  NodeId parent;   // kNoNode in the root and in free cells
  uint32_t value;  // of the key that ends here, or kNoValue
  float best;      // the highest weight among the keys at or below this node
};

struct TrieView {
  const TrieNode* nodes = nullptr;
  uint32_t size = 0;

  VERBEAM_HD NodeId child(NodeId node, uint8_t byte) const {
    const NodeId cell = nodes[node].base + byte;
    return nodes[cell].parent == node ? cell : kNoNode;
  }
};

}  // namespace verbeam

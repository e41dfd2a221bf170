#pragma once

#include <string_view>
#include <vector>

#include "base/trie_view.h"

namespace verbeam {

struct TrieKey {
  std::string_view bytes;
  uint32_t value;
  float weight;
};

// Of equal keys, the node keeps the lowest value.
std::vector<TrieNode> build_trie(std::vector<TrieKey> keys);

inline TrieView view_of(const std::vector<TrieNode>& nodes) {
  return {nodes.data(), static_cast<uint32_t>(nodes.size())};
}

// The node that `bytes` lead to from the root, or kNoNode.
inline NodeId find_node(TrieView trie, std::string_view bytes) {
  NodeId node = kRoot;
  for (size_t i = 0; i < bytes.size() && node != kNoNode; ++i) node = trie.child(node, bytes[i]);
  return node;
}

}  // namespace verbeam

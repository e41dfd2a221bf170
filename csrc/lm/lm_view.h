#pragma once

#include <cstdint>
#include <cstring>

#include "base/host_device.h"

namespace verbeam {

using WordId = uint32_t;
inline constexpr WordId kUnknownWord = 0;
inline constexpr WordId kNoWord = UINT32_MAX;

// KenLM's key function, because its probing files hold nothing but these keys. An n-gram's key
// starts as the id of its last word and takes in the earlier words from right to left.
VERBEAM_HD uint64_t extend_key(uint64_t key, WordId earlier) {
  return (key * 8978948897894561157ULL) ^ ((uint64_t{earlier} + 1) * 17894857484156487943ULL);
}

// In log10. As in KenLM, a back-off of -0.0 means that no longer n-gram starts with this one.
struct Weights {
  float probability;
  float backoff;
};

VERBEAM_HD bool starts_longer_ngram(float backoff) {
  uint32_t bits;
  memcpy(&bits, &backoff, sizeof bits);
  return bits != 0x80000000u;
}

// The slots of one order within the table. A slot is the key's low and high halves, the
// probability and, below the highest order, the back-off. A key lies at or after its home slot
// and keys ascend, so a probe stops at the first key that is not smaller. Free slots hold
// kFreeKey, and so does the section's last slot.
struct Section {
  uint64_t first_cell;
  uint32_t home_slots;
  uint32_t cells_per_slot;
};

inline constexpr uint64_t kFreeKey = UINT64_MAX;

VERBEAM_HD uint64_t key_in(const uint32_t* slot) { return slot[0] | uint64_t{slot[1]} << 32; }

VERBEAM_HD uint64_t home_slot(uint64_t key, uint32_t home_slots) {
  return (key >> 32) * home_slots >> 32;
}

// The words that matter for what follows. The caller keeps the words themselves, so the state
// has one size whatever the order.
struct Context {
  uint64_t key;     // of the last `length` words
  uint32_t length;  // at least 1, unless the model has unigrams only
};

struct WordScore {
  float log10;
  Context next;
};

struct LmView {
  const Weights* unigrams = nullptr;  // by word id
  const Section* sections = nullptr;  // sections[n - 2] holds the n-grams
  const uint32_t* cells = nullptr;
  uint64_t cell_count = 0;
  uint32_t word_count = 0;
  uint32_t order = 0;
  WordId begin_word = kUnknownWord;  // <s>
  WordId end_word = kUnknownWord;    // </s>

  // The context whose history is `begin_word` alone.
  VERBEAM_HD Context begin_context() const { return {begin_word, order > 1 ? 1u : 0u}; }

  VERBEAM_HD const uint32_t* home(uint32_t n, uint64_t key) const {
    const Section& section = sections[n - 2];
    return cells + section.first_cell + home_slot(key, section.home_slots) * section.cells_per_slot;
  }

  // Starts to load the first three slots of a probe, which often lie across two cache lines.
  VERBEAM_HD void fetch(uint32_t n, uint64_t key) const {
    prefetch(home(n, key));
#ifndef __CUDA_ARCH__
    prefetch(home(n, key) + 11);
#endif
  }

  // The slot that holds the key, if any does.
  VERBEAM_HD const uint32_t* probe(uint32_t n, uint64_t key) const {
    const uint32_t stride = sections[n - 2].cells_per_slot;
    const uint32_t* slot = home(n, key);
    // Most probes end within these steps, which have no branch to mispredict.
    for (int step = 0; step < 2; ++step) slot += stride & -uint32_t{key_in(slot) < key};
    while (key_in(slot) < key) slot += stride;
    return slot;
  }

  VERBEAM_HD bool find(uint32_t n, uint64_t key, Weights& weights) const {
    const uint32_t* slot = probe(n, key);
    if (key_in(slot) != key) return false;
    memcpy(&weights.probability, slot + 2, sizeof(float));
    weights.backoff = -0.0f;
    if (n < order) memcpy(&weights.backoff, slot + 3, sizeof(float));
    return true;
  }

  // `history` is a copyable cursor whose pop() gives the context's words, the latest first.
  template <class History>
  VERBEAM_HD WordScore score(History history, uint32_t context_length, WordId word) const {
    // Asking for every order at once overlaps the cache misses.
    History ahead = history;
    uint64_t ahead_key = word;
    for (uint32_t n = 2; n <= context_length + 1; ++n) {
      ahead_key = extend_key(ahead_key, ahead.pop());
      fetch(n, ahead_key);
    }
    WordScore result{unigrams[word].probability, {word, order > 1 ? 1u : 0u}};
    uint64_t key = word, context_key = 0;
    for (uint32_t length = 1; length <= context_length; ++length) {
      const WordId earlier = history.pop();
      key = extend_key(key, earlier);
      context_key = length == 1 ? earlier : extend_key(context_key, earlier);
      Weights weights;
      if (find(length + 1, key, weights)) {
        result.log10 = weights.probability;
        if (starts_longer_ngram(weights.backoff)) result.next = {key, length + 1};
      } else if (length == 1) {
        result.log10 += unigrams[earlier].backoff;
      } else if (find(length, context_key, weights)) {
        result.log10 += weights.backoff;
      }
    }
    return result;
  }
};

}  // namespace verbeam

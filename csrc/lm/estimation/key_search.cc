// An n-gram is a first word, a middle and a last word. Its key is the exclusive or of a part that
// depends only on the first word and a part that depends only on the rest, so a try is one
// exclusive or and one look at a filter.
#include "lm/estimation/key_search.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/thread_pool.h"

namespace verbeam {
namespace {

constexpr double kMaxTries = 5e11;
// Sorted parts that lie this near each other meet a small stretch of the filter, which is cached.
constexpr size_t kTile = 256;

struct Part {
  uint64_t bits;
  uint32_t index;  // of a context, or a last word
};

// A Bloom filter of one order's keys. A key's highest bits give its place.
class KeyFilter {
 public:
  KeyFilter(const LanguageModel& model, size_t n) {
    const LmView& view = model.view();
    const Section& section = view.sections[n - 2];
    const uint64_t end = n < view.order ? view.sections[n - 1].first_cell : view.cell_count;
    // A compiled file's counts are only what its header claims.
    const uint64_t slots = (end - section.first_cell) / section.cells_per_slot;
    shift_ = 64 - std::bit_width(std::min(model.counts()[n - 1], slots) / 2 + 1);
    cells_.resize(size_t{1} << (64 - shift_));
    for (uint64_t cell = section.first_cell; cell < end; cell += section.cells_per_slot) {
      const uint64_t key = key_in(view.cells + cell);
      if (key == kFreeKey) continue;
      cells_[key >> shift_] |= uint64_t{1} << first_bit(key) | uint64_t{1} << second_bit(key);
      ++keys;
    }
  }

  bool may_hold(uint64_t key) const {
    const uint64_t cell = cells_[key >> shift_];
    return cell >> first_bit(key) & cell >> second_bit(key) & 1;
  }

  uint64_t keys = 0;

 private:
  static int first_bit(uint64_t key) { return key & 63; }
  static int second_bit(uint64_t key) { return key >> 24 & 63; }

  int shift_;
  std::vector<uint64_t> cells_;
};

// The indexes of some n-grams of one level, grouped by an index into the level below.
class Groups {
 public:
  template <class GroupOf, class Wanted>
  Groups(size_t groups, size_t items, GroupOf group_of, Wanted wanted) : ends_(groups + 1) {
    std::vector<uint32_t> chosen;
    for (uint32_t item = 0; item < items; ++item) {
      if (wanted(item)) ++ends_[group_of(chosen.emplace_back(item))];
    }
    for (size_t group = 1; group <= groups; ++group) ends_[group] += ends_[group - 1];
    items_.resize(chosen.size());
    for (const uint32_t item : chosen) items_[--ends_[group_of(item)]] = item;
  }

  std::span<const uint32_t> operator[](size_t group) const {
    return {items_.data() + ends_[group], items_.data() + ends_[group + 1]};
  }

 private:
  std::vector<uint32_t> ends_, items_;
};

class OrderSearch {
 public:
  OrderSearch(const LanguageModel& model, size_t n, int threads, NgramSet& set)
      : view_(model.view()), n_(n), threads_(threads), set_(set), filter_(model, n) {}

  // Nearly every n-gram has a context with a back-off, and a suffix that is in the model too.
  void run() {
    for (uint32_t index = 0; index < set_.size(n_ - 1); ++index) {
      keys_.push_back(key_of(set_.words(n_ - 1, index)));
    }
    try_contexts([](float backoff) { return backoff != 0; }, n_ == 2);
    try_contexts([&](float backoff) { return backoff == 0 && may_go_on(backoff); }, n_ == 2);
    if (n_ > 2) try_contexts([&](float backoff) { return may_go_on(backoff); }, true);
  }

 private:
  bool is_done() const { return set_.size(n_) >= filter_.keys; }
  bool may_go_on(float backoff) const { return n_ == 2 || starts_longer_ngram(backoff); }

  float backoff_of(uint32_t context) const {
    if (n_ == 2) return view_.unigrams[context].backoff;
    Weights weights;
    return view_.find(n_ - 1, keys_[context], weights) ? weights.backoff : -0.0f;
  }

  template <class Wanted>
  void try_contexts(Wanted wanted, bool with_every_word) {
    if (is_done()) return;
    const size_t middles = set_.size(n_ - 2), count = keys_.size();
    const auto shorter = [&](uint32_t index) { return set_.level(n_ - 1)[index]; };
    const Groups contexts(
        middles, count, [&](uint32_t index) { return shorter(index).suffix; },
        [&](uint32_t index) { return wanted(backoff_of(index)); });
    const Groups suffixes(
        middles, count, [&](uint32_t index) { return shorter(index).context; },
        [&](uint32_t) { return !with_every_word; });
    double tries = 0;
    for (size_t middle = 0; middle < middles; ++middle) {
      const double ends = with_every_word ? view_.word_count : suffixes[middle].size();
      tries += ends * contexts[middle].size();
    }
    if (tries > kMaxTries) {
      reject("this format does not list its n-grams' words, and the model is too large to search ",
             "for them; give its ARPA file");
    }
    std::vector<Part> starts, ends;
    for (uint32_t middle = 0; middle < middles && !is_done(); ++middle) {
      if (contexts[middle].empty()) continue;
      starts.clear();
      ends.clear();
      for (const uint32_t index : contexts[middle]) {
        starts.push_back({extend_key(0, shorter(index).first) ^ extend_key(0, 0), index});
      }
      for (const uint32_t index : suffixes[middle]) {
        ends.push_back({extend_key(keys_[index], 0), shorter(index).last});
      }
      if (with_every_word) {
        std::vector<WordId> suffix = set_.words(n_ - 2, middle);
        for (suffix.push_back(0); suffix.back() < view_.word_count; ++suffix.back()) {
          ends.push_back({extend_key(key_of(suffix), 0), suffix.back()});
        }
      }
      try_pairs(starts, ends);
    }
  }

  void try_pairs(std::span<Part> starts, std::span<Part> ends) {
    pacer_.count(starts.size() * ends.size());
    if (starts.size() <= kTile) return keep(matches(starts, ends));
    std::ranges::sort(starts, {}, &Part::bits);
    std::ranges::sort(ends, {}, &Part::bits);
    std::vector<std::vector<Match>> found((starts.size() + kTile - 1) / kTile);
    parallel_for(found.size(), threads_,
                 [&](size_t tile) { found[tile] = matches(tile_at(starts, tile * kTile), ends); });
    for (const auto& some : found) keep(some);
  }

  static std::span<const Part> tile_at(std::span<const Part> parts, size_t at) {
    return parts.subspan(at, std::min(kTile, parts.size() - at));
  }

  struct Match {
    uint32_t context;
    WordId word;
  };

  std::vector<Match> matches(std::span<const Part> starts, std::span<const Part> ends) const {
    std::vector<Match> found;
    for (size_t at = 0; at < ends.size(); at += kTile) {
      const std::span<const Part> tile = tile_at(ends, at);
      for (const Part start : starts) {
        // Collecting them first keeps calls out of the inner loop.
        uint8_t passed[kTile];
        size_t count = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < tile.size(); ++i) {
          if (filter_.may_hold(start.bits ^ tile[i].bits)) [[unlikely]]
            passed[count++] = static_cast<uint8_t>(i);
        }
        for (const uint8_t i : std::span(passed, count)) {
          Weights weights;
          if (view_.find(n_, start.bits ^ tile[i].bits, weights)) {
            found.push_back({start.index, tile[i].index});
          }
        }
      }
    }
    return found;
  }

  void keep(const std::vector<Match>& found) {
    for (const Match match : found) set_.extend(n_, match.context, match.word);
  }

  const LmView& view_;
  const size_t n_;
  const int threads_;
  NgramSet& set_;
  const KeyFilter filter_;
  std::vector<uint64_t> keys_;  // of the n-grams that are one word shorter
  InterruptPacer pacer_;
};

}  // namespace

NgramSet search_keys(const LanguageModel& model, int threads) {
  NgramSet set(model.view().word_count, model.view().order);
  for (size_t n = 2; n <= set.order(); ++n) OrderSearch(model, n, threads, set).run();
  return set;
}

}  // namespace verbeam

#include "search/ctc/selection.h"

#include <algorithm>
#include <vector>

namespace verbeam {
namespace {

// The places must ascend.
size_t drop(std::span<Hypothesis> hypotheses, std::span<const uint32_t> places) {
  size_t size = hypotheses.size();
  for (size_t at = places.size(); at-- > 0;) hypotheses[places[at]] = hypotheses[--size];
  return size;
}

}  // namespace

// Counting is done in vectors and mispredicts nothing, so bisection beats partitioning.
Score limit_for(std::span<const Score> ranks, size_t count) {
  Score lowest = INT32_MAX, highest = INT32_MIN;
  for (const Score rank : ranks) {
    lowest = std::min(lowest, rank);
    highest = std::max(highest, rank);
  }
  int64_t low = lowest, high = highest;
  while (low < high) {
    const auto middle = static_cast<Score>(low + (high - low + 1) / 2);
    uint32_t reach = 0;
    for (const Score rank : ranks) reach += rank >= middle;
    if (reach == count) return middle;
    low = reach > count ? middle : low;
    high = reach > count ? high : middle - 1;
  }
  return static_cast<Score>(low);
}

size_t keep_first(std::span<Hypothesis> hypotheses, std::span<const Score> ranks, size_t count) {
  thread_local std::vector<uint32_t> thread_places;
  std::vector<uint32_t>& places = thread_places;
  if (places.size() < ranks.size()) places.resize(ranks.size());
  const Score limit = limit_for(ranks, count);
  const size_t excess = ranks.size() - count;
  size_t found = 0;
  for (uint32_t at = 0; at < ranks.size(); ++at) {
    places[found] = at;
    found += ranks[at] < limit;
  }
  if (found < excess) {
    const auto tied = places.begin() + found, end = places.begin() + excess;
    for (uint32_t at = 0; at < ranks.size(); ++at) {
      if (ranks[at] == limit) places[found++] = at;
    }
    std::ranges::nth_element(tied, end, places.begin() + found, std::greater{},
                             [&](uint32_t at) { return hypotheses[at].key; });
    std::sort(places.begin(), end);
  }
  return drop(hypotheses, std::span(places).first(excess));
}

size_t limit_futures(std::span<Hypothesis> hypotheses, bool boosted, size_t most) {
  struct Kin {
    uint64_t future;
    uint32_t place;
  };
  thread_local std::pair<std::vector<Kin>, std::vector<uint32_t>> scratch;
  auto& [kin, places] = scratch;
  // A rough count leaves few futures that need a closer look.
  constexpr size_t kBins = 128;
  uint32_t bins[kBins] = {};
  kin.resize(hypotheses.size());
  for (uint32_t at = 0; at < hypotheses.size(); ++at) {
    const State& state = hypotheses[at].state;
    kin[at] = {boosted ? future_of<true>(state) : future_of<false>(state), at};
    ++bins[kin[at].future % kBins];
  }
  std::erase_if(kin, [&](const Kin& one) { return bins[one.future % kBins] <= most; });
  places.clear();
  for (auto first = kin.begin(); first != kin.end();) {
    const auto last =
        std::partition(first + 1, kin.end(),
                       [future = first->future](const Kin& one) { return one.future == future; });
    if (static_cast<size_t>(last - first) > most) {
      std::ranges::nth_element(first, first + most, last, {}, [&](const Kin& one) {
        return std::pair(-hypotheses[one.place].state.score, hypotheses[one.place].key);
      });
      for (first += most; first != last; ++first) places.push_back(first->place);
    }
    first = last;
  }
  std::ranges::sort(places);
  return drop(hypotheses, places);
}

}  // namespace verbeam

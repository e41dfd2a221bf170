#include "search/align/chain.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/interrupt.h"

namespace verbeam::align {
namespace {

// A seed is the first few letters from the start of a word.
constexpr int kShortestSeed = 5, kLongestSeed = 10, kLongestWeakSeed = 7;
// Of the places where a seed is written, so many are tried for each place where it is heard.
constexpr uint32_t kMostPlaces = 16;
// Longer matches come in parts, so that two which overlap lose only a part to each other.
constexpr uint32_t kLongestMatch = 96;
constexpr uint32_t kMostOverlap = 8;
// A match may follow the best of all before it, or any of this many that ended last.
constexpr size_t kNearMatches = 24;
// What a letter tells, in nats. Stock phrases tell less than the average text.
constexpr float kLetterWorth = 0.7f;
// Misheard words shift the sequences against each other by up to this many letters.
constexpr int64_t kMostSlip = 12;
constexpr float kLeapCost = 7;
constexpr uint32_t kNone = UINT32_MAX;

// Long enough that seeds seldom meet by chance.
uint32_t seed_length(LetterSequence heard, LetterSequence written, bool weak) {
  const int bits = std::bit_width(uint64_t{heard.letters.size()} * written.letters.size());
  return std::clamp(bits / 3 + 1, kShortestSeed, weak ? kLongestWeakSeed : kLongestSeed);
}

// The bucket of each start that has a whole seed after it.
std::vector<uint32_t> buckets_of(LetterSequence sequence, uint32_t length, int bits) {
  std::vector<uint32_t> buckets;
  buckets.reserve(sequence.starts.size());
  for (const uint32_t start : sequence.starts) {
    if (start + length > sequence.letters.size()) break;
    uint64_t hash = 0;
    for (const uint8_t letter : sequence.letters.substr(start, length)) hash = hash * 67 + letter;
    buckets.push_back(static_cast<uint32_t>(hash * 0x9E3779B97F4A7C15 >> (64 - bits)));
  }
  return buckets;
}

std::vector<Match> find_matches(LetterSequence heard, LetterSequence written, uint32_t length) {
  struct Bucket {
    uint32_t begin = 0, written = 0, heard = 0, met = 0;
  };
  const int bits = std::bit_width(written.starts.size()) + 1;
  const std::vector<uint32_t> written_in = buckets_of(written, length, bits);
  const std::vector<uint32_t> heard_in = buckets_of(heard, length, bits);
  std::vector<Bucket> buckets(size_t{1} << bits);
  for (const uint32_t bucket : written_in) ++buckets[bucket].written;
  for (const uint32_t bucket : heard_in) ++buckets[bucket].heard;
  for (uint32_t end = 0; Bucket& bucket : buckets) bucket.begin = end += bucket.written;
  std::vector<uint32_t> places(written_in.size());
  for (size_t at = places.size(); at-- > 0;) {
    places[--buckets[written_in[at]].begin] = written.starts[at];
  }

  const std::string_view ours = heard.letters, theirs = written.letters;
  // For each offset between the sequences, where its last match ended.
  std::vector<uint32_t> covered(ours.size() + theirs.size());
  std::vector<Match> matches;
  InterruptPacer pacer;
  for (size_t at = 0; at < heard_in.size(); ++at) {
    Bucket& bucket = buckets[heard_in[at]];
    // In a passage that repeats, the third of ten that are heard is near the third of ten written.
    const uint32_t count = std::min(bucket.written, kMostPlaces);
    uint32_t first = 0;
    if (count < bucket.written) {
      const uint64_t rank = (2 * uint64_t{bucket.met++} + 1) * bucket.written / (2 * bucket.heard);
      first = std::clamp<uint32_t>(rank, count / 2, bucket.written - count / 2) - count / 2;
    }
    pacer.count(count);
    const uint32_t x = heard.starts[at];
    for (const uint32_t y : std::span(places).subspan(bucket.begin + first, count)) {
      uint32_t& reach = covered[x + theirs.size() - y];
      if (reach > x) continue;
      const size_t most = std::min({ours.size() - x, theirs.size() - y, size_t{kLongestMatch}});
      uint32_t after = 0, before = 0;
      while (after < most && ours[x + after] == theirs[y + after]) ++after;
      if (after < length) continue;
      const uint32_t room = std::min({x - reach, y, kLongestMatch});
      while (before < room && ours[x - before - 1] == theirs[y - before - 1]) ++before;
      matches.push_back({x - before, y - before, before + after});
      reach = x + after;
    }
  }
  return matches;
}

// The letters between two matches: those that both sequences have, which is negative where the
// matches overlap, and those more that are heard than are written.
struct Gap {
  int64_t both, excess;

  Gap(const Match& from, const Match& to) {
    const int64_t heard = int64_t{to.heard} - from.heard_end();
    const int64_t written = int64_t{to.written} - from.written_end();
    both = std::min(heard, written);
    excess = heard - written;
  }

  // The log of how many other pairs of words lie as near, and of what an overlap counts twice.
  float cost() const {
    const float places = (1 + std::max<int64_t>(both, 0) / 4.0f) * (1 + std::abs(excess) / 2.0f);
    return std::log(places) - kLetterWorth * static_cast<float>(std::min<int64_t>(both, 0));
  }
  // Whether the sequences part company, beyond what misheard letters explain.
  bool is_leap() const { return std::abs(excess) > kMostSlip + both / 3 || cost() > kLeapCost; }
};

// A match's last letters may be the first of the next.
uint32_t overlap_of(const Match& match) { return std::min(kMostOverlap, match.length / 2); }

// The best of the matches added so far that end before a place in the written sequence.
class BestBefore {
 public:
  BestBefore(size_t places, const std::vector<double>& worths)
      : tree_(places + 2, kNone), worths_(worths) {}

  void add(uint32_t place, uint32_t match) {
    for (size_t at = place + 1; at < tree_.size(); at += at & -at) {
      if (better(tree_[at], match) != match) break;
      tree_[at] = match;
    }
  }

  uint32_t find(uint32_t place) const {
    uint32_t best = kNone;
    for (size_t at = place + 1; at > 0; at -= at & -at) best = better(best, tree_[at]);
    return best;
  }

 private:
  uint32_t better(uint32_t one, uint32_t other) const {
    return one == kNone || (other != kNone && worths_[other] > worths_[one]) ? other : one;
  }

  std::vector<uint32_t> tree_;
  const std::vector<double>& worths_;
};

// Joins the parts of long matches, and gives letters that two claim to neither.
std::vector<Match> tidied(std::span<const Match> chain) {
  std::vector<Match> tidy;
  for (Match next : chain) {
    if (!tidy.empty()) {
      Match& last = tidy.back();
      if (last.heard_end() == next.heard && last.written_end() == next.written) {
        last.length += next.length;
        continue;
      }
      const auto shared =
          static_cast<uint32_t>(std::max({int64_t{last.heard_end()} - next.heard,
                                          int64_t{last.written_end()} - next.written, int64_t{0}}));
      last.length -= std::min(shared, last.length);
      if (shared >= next.length) continue;
      next = {next.heard + shared, next.written + shared, next.length - shared};
    }
    tidy.push_back(next);
  }
  return tidy;
}

// A few letters between two leaps, or on a detour, may fit as well elsewhere, and would mislead
// the search around them.
std::vector<Match> without_strays(const std::vector<Match>& chain, const Match& end) {
  const auto gap_before = [&](size_t at) {
    return Gap(at ? chain[at - 1] : Match{}, at < chain.size() ? chain[at] : end);
  };
  std::vector<Match> kept;
  for (size_t first = 0, last; first < chain.size(); first = last) {
    float letters = chain[first].length;
    for (last = first + 1; last < chain.size() && !gap_before(last).is_leap(); ++last) {
      letters += chain[last].length - gap_before(last).cost() / kLetterWorth;
    }
    if (letters < kFewestAlone && gap_before(first).is_leap() && gap_before(last).is_leap())
      continue;
    for (size_t at = first; at < last; ++at) {
      const int64_t out = gap_before(at).excess, back = gap_before(at + 1).excess;
      const bool detour = std::abs(out) + std::abs(back) - std::abs(out + back) > kMostSlip;
      if (!detour || chain[at].length >= kFewestAlone) kept.push_back(chain[at]);
    }
  }
  return kept;
}

}  // namespace

float letters_to_cross(const Match& from, const Match& to) {
  return Gap(from, to).cost() / kLetterWorth;
}

std::vector<Match> chain_of_matches(LetterSequence heard, LetterSequence written, bool weak) {
  std::vector<Match> matches = find_matches(heard, written, seed_length(heard, written, weak));
  std::ranges::stable_sort(matches, {}, &Match::heard);
  std::vector<uint32_t> by_end(matches.size());
  std::iota(by_end.begin(), by_end.end(), 0);
  const auto heard_end = [&](uint32_t at) {
    return matches[at].heard_end() - overlap_of(matches[at]);
  };
  const auto written_end = [&](uint32_t at) {
    return matches[at].written_end() - overlap_of(matches[at]);
  };
  std::ranges::stable_sort(by_end, {}, heard_end);
  matches.push_back({static_cast<uint32_t>(heard.letters.size()),
                     static_cast<uint32_t>(written.letters.size()), 0});

  std::vector<double> worths(matches.size());
  std::vector<uint32_t> before(matches.size(), kNone);
  BestBefore best_before(written.letters.size(), worths);
  InterruptPacer pacer;
  for (size_t at = 0, ended = 0; at < matches.size(); ++at) {
    pacer.count(kNearMatches);
    const Match& match = matches[at];
    for (; ended < by_end.size() && heard_end(by_end[ended]) <= match.heard; ++ended) {
      best_before.add(written_end(by_end[ended]), by_end[ended]);
    }
    double worth = -Gap({}, match).cost();
    const auto follow = [&](uint32_t other) {
      if (other == kNone || worths[other] <= worth || written_end(other) > match.written) return;
      const double through = worths[other] - Gap(matches[other], match).cost();
      if (through <= worth) return;
      worth = through;
      before[at] = other;
    };
    follow(best_before.find(match.written));
    for (size_t near = ended - std::min(ended, kNearMatches); near < ended; ++near) {
      follow(by_end[near]);
    }
    worths[at] = worth + kLetterWorth * static_cast<float>(match.length);
  }
  std::vector<Match> chain;
  for (uint32_t at = before.back(); at != kNone; at = before[at]) chain.push_back(matches[at]);
  std::ranges::reverse(chain);
  // An excerpt of a few words has no better guide.
  const bool short_side = std::min(heard.letters.size(), written.letters.size()) < 2 * kFewestAlone;
  return short_side ? tidied(chain) : without_strays(tidied(chain), matches.back());
}

}  // namespace verbeam::align

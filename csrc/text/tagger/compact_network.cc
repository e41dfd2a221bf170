#include "text/tagger/compact_network.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace verbeam::formatting {
namespace {

constexpr uint64_t kPairMultiplier = 40503;
constexpr int32_t kAbsent = -1, kNoPiece = 0, kUnlistedEnding = 1;
// The logits of this many words are made at once, and stay in the cache until they are ranked.
constexpr size_t kDecidedAtOnce = 12;

}  // namespace

CompactPieces::CompactPieces(std::string_view listing) : lines_{kAbsent} {
  while (!listing.empty()) {
    const std::string_view piece = listing.substr(0, listing.find('\n'));
    listing.remove_prefix(std::min(listing.size(), piece.size() + 1));
    const WordId id = pieces_.add(piece);
    lines_.resize(pieces_.size());
    lines_[id] = static_cast<int32_t>(count_++);
    longest_ = std::max(longest_, piece.size());
  }
}

int32_t CompactPieces::find(std::string_view piece) const {
  const WordId id = pieces_.find(piece);
  return id == kNoWord ? kAbsent : lines_[id];
}

std::array<int32_t, 2> CompactPieces::ids(std::string_view word) const {
  size_t size = std::min(word.size(), longest_);
  int32_t start = kAbsent;
  while (size > 0 && (start = find(word.substr(0, size))) == kAbsent) --size;
  start = std::max(start, kNoPiece);
  if (size == word.size()) return {start, kNoPiece};
  std::string ending = "##";
  ending += word.substr(word.size() - std::min(word.size() - size, longest_));
  for (; ending.size() > 2; ending.erase(2, 1)) {
    if (const int32_t id = find(ending); id != kAbsent) return {start, id};
  }
  return {start, kUnlistedEnding};
}

void Table::prefetch(size_t row) const {
  constexpr size_t kLineBytes = 64;
  const auto bytes = values ? std::as_bytes(std::span(values + row * width, width))
                            : std::as_bytes(std::span(steps + row * width, width));
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) __builtin_prefetch(&bytes[at]);
  __builtin_prefetch(&bytes.back());
  if (!values) __builtin_prefetch(scales + row);
}

void Table::add_row(size_t row, float* __restrict sums) const {
  if (values) {
    for (size_t i = 0; i < width; ++i) sums[i] += values[row * width + i];
  } else {
    for (size_t i = 0; i < width; ++i) sums[i] += steps[row * width + i] * scales[row];
  }
}

struct CompactNetwork::Scratch {
  std::vector<std::array<size_t, 3>> table_rows;
  Aligned<float> states, output, mixed, logits[5];
  ByteRows bytes;
};

void CompactNetwork::run(std::span<const Window> windows, int threads) const {
  parallel_for(windows.size(), threads, [&](size_t index) {
    thread_local Scratch scratch;
    if (windows[index].words.empty()) return;
    decide_words(read(windows[index].words, scratch), windows[index], scratch);
  });
}

void CompactNetwork::embed(std::span<const std::string_view> words, Rows out,
                           Scratch& scratch) const {
  const Table &pieces = weights_.pieces, &pairs = weights_.pairs;
  // The tables are far larger than the cache, so every row is sent for before any is read.
  scratch.table_rows.clear();
  uint64_t previous = 0;
  for (const std::string_view word : words) {
    const auto [start, ending] = pieces_.ids(word);
    const size_t pair = (previous * kPairMultiplier + start) % pairs.rows;
    scratch.table_rows.push_back({static_cast<size_t>(start), static_cast<size_t>(ending), pair});
    pieces.prefetch(start);
    pairs.prefetch(pair);
    previous = start;
  }
  for (size_t i = 0; i < words.size(); ++i) {
    const auto [start, ending, pair] = scratch.table_rows[i];
    std::fill_n(out[i], pieces.width + pairs.width, 0.f);
    pieces.add_row(start, out[i]);
    pieces.add_row(ending, out[i]);
    pairs.add_row(pair, out[i] + pieces.width);
  }
}

Rows CompactNetwork::read(std::span<const std::string_view> words, Scratch& scratch) const {
  const size_t count = words.size(), hidden = weights_.layers[0][0].hidden();
  // A row holds the LSTMs' states and then the word's embedding, as the mixing layer reads them.
  const Rows states = Rows::in(scratch.states, count, weights_.mix.inputs());
  const Rows embedded = states.from_column(2 * hidden);
  embed(words, embedded, scratch);
  for (const auto& layer : weights_.layers) {
    const bool first = &layer == weights_.layers.data();
    scratch.bytes.assign(first ? embedded : states, count, layer[0].input.inputs());
    const Rows output = first ? states : Rows::in(scratch.output, count, 2 * hidden);
    layer[0].apply(scratch.bytes, count, output, false);
    layer[1].apply(scratch.bytes, count, output.from_column(hidden), true);
    for (size_t i = 0; !first && i < count; ++i) {
      for (size_t j = 0; j < 2 * hidden; ++j) states[i][j] += output[i][j];
    }
  }
  return states;
}

void CompactNetwork::decide_words(Rows states, const Window& window, Scratch& scratch) const {
  const auto& [pieces, pairs, layers, mix, tags, spans, classes, marks, cases] = weights_;
  const Linear* const heads[] = {&tags, &spans, &classes, &marks, &cases};
  for (size_t first = 0; first < window.words.size(); first += kDecidedAtOnce) {
    const size_t count = std::min(kDecidedAtOnce, window.words.size() - first);
    const Rows mixed = Rows::in(scratch.mixed, count, mix.outputs());
    scratch.bytes.assign(states.from_row(first), count, mix.inputs());
    mix.apply(scratch.bytes, 0, count, mixed);
    std::for_each(mixed[0], mixed[count], [](float& value) { value = std::max(value, 0.f); });
    scratch.bytes.assign(mixed, count, mix.outputs());

    Rows logits[std::size(heads)];
    for (size_t head = 0; head < std::size(heads); ++head) {
      logits[head] = Rows::in(scratch.logits[head], count, heads[head]->outputs());
      heads[head]->apply(scratch.bytes, 0, count, logits[head]);
    }
    for (size_t i = 0; i < count; ++i) {
      const auto of = [&](int head) { return std::span(logits[head][i], heads[head]->outputs()); };
      window.decisions[first + i] = decide({of(0), of(1), of(2), of(3), of(4)});
    }
  }
}

}  // namespace verbeam::formatting

#include "text/tagger/compact_network.h"

#include <algorithm>

#include "base/thread_pool.h"

namespace verbeam::formatting {
namespace {

constexpr uint64_t kPairMultiplier = 40503;
constexpr int32_t kAbsent = -1, kNoPiece = 0, kUnlistedEnding = 1;

Rows zeroed(std::vector<float>& store, size_t rows, size_t stride) {
  store.assign(rows * stride, 0);
  return {store.data(), stride};
}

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

void Table::add_row(size_t row, float* sums) const {
  if (values) {
    for (size_t i = 0; i < width; ++i) sums[i] += values[row * width + i];
  } else {
    for (size_t i = 0; i < width; ++i) sums[i] += steps[row * width + i] * scales[row];
  }
}

void CompactNetwork::run(std::span<const Window> windows, int threads) const {
  parallel_for(windows.size(), threads, [&](size_t index) { run(windows[index]); });
}

void CompactNetwork::run(const Window& window) const {
  thread_local std::vector<float> stores[8];
  const auto& [pieces, pairs, layers, mix, tags, spans, classes, marks, cases] = weights_;
  const size_t count = window.words.size(), hidden = layers[0][0].hidden();

  // A row holds the LSTMs' states and then the word's embedding, as the mixing layer reads them.
  const Rows states = zeroed(stores[0], count, 2 * hidden + pieces.width + pairs.width);
  const Rows embedded = states.from_column(2 * hidden);
  uint64_t previous = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto [start, ending] = pieces_.ids(window.words[i]);
    pieces.add_row(start, embedded[i]);
    pieces.add_row(ending, embedded[i]);
    pairs.add_row((previous * kPairMultiplier + start) % pairs.rows, embedded[i] + pieces.width);
    previous = start;
  }

  const Rows output = zeroed(stores[1], count, 2 * hidden);
  for (const auto& layer : layers) {
    const Rows input = &layer == layers.data() ? embedded : states;
    layer[0].apply(input, count, output, false);
    layer[1].apply(input, count, output.from_column(hidden), true);
    for (size_t i = 0; i < count; ++i) {
      for (size_t j = 0; j < 2 * hidden; ++j) states[i][j] += output[i][j];
    }
  }

  const auto through = [&](const Linear& layer, Rows in, std::vector<float>& store) {
    store.resize(std::max(store.size(), count * layer.padded_outputs()));
    const Rows out{store.data(), layer.padded_outputs()};
    layer.apply(in, count, out);
    return out;
  };
  const Rows mixed = through(mix, states, stores[2]);
  std::for_each(mixed[0], mixed[count], [](float& value) { value = std::max(value, 0.f); });
  const Rows heads[] = {through(tags, mixed, stores[3]), through(classes, mixed, stores[4]),
                        through(marks, mixed, stores[5]), through(cases, mixed, stores[6]),
                        through(spans, mixed, stores[7])};
  for (size_t i = 0; i < count; ++i) {
    window.decisions[i] = decide({{heads[0][i], tags.outputs()},
                                  {heads[4][i], spans.outputs()},
                                  {heads[1][i], classes.outputs()},
                                  {heads[2][i], marks.outputs()},
                                  {heads[3][i], cases.outputs()}});
  }
}

}  // namespace verbeam::formatting

#pragma once

#include <array>
#include <vector>

#include "lm/vocabulary.h"
#include "text/tagger/decisions.h"
#include "text/tagger/layers.h"

// The compact tagger of formatting/network.py and formatting/word_pieces.py, without torch.
namespace verbeam::formatting {

class CompactPieces {
 public:
  // `listing` is the text of vocab.txt.
  explicit CompactPieces(std::string_view listing);

  size_t size() const { return count_; }
  // The word's longest known start, and the longest known ending of the rest.
  std::array<int32_t, 2> ids(std::string_view word) const;

 private:
  int32_t find(std::string_view piece) const;

  Vocabulary pieces_;
  std::vector<int32_t> lines_;  // by the id in `pieces_`
  size_t count_ = 0, longest_ = 0;
};

// A view of an embedding table: floats, or bytes with a scale for each row.
struct Table {
  void prefetch(size_t row) const;
  void add_row(size_t row, float* sums) const;

  size_t rows = 0, width = 0;
  const float* values = nullptr;
  const int8_t* steps = nullptr;
  const float* scales = nullptr;
};

struct CompactWeights {
  Table pieces, pairs;
  std::vector<std::array<Lstm, 2>> layers;  // forwards, backwards
  Linear mix, tags, spans, classes, marks, cases;
};

class CompactNetwork : public Network {
 public:
  CompactNetwork(CompactPieces pieces, CompactWeights weights)
      : pieces_(std::move(pieces)), weights_(std::move(weights)) {}

  // An LSTM has no longest input, and the longer the core, the less is spent on margins.
  static constexpr Reach kReach{512, 20};
  Reach reach() const override { return kReach; }
  void run(std::span<const Window> windows, int threads) const override;

 private:
  struct Scratch;

  void embed(std::span<const std::string_view> words, Rows out, Scratch& scratch) const;
  Rows read(std::span<const std::string_view> words, Scratch& scratch) const;
  void decide_words(Rows states, const Window& window, Scratch& scratch) const;

  CompactPieces pieces_;
  CompactWeights weights_;
};

}  // namespace verbeam::formatting

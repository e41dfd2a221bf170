#pragma once

#include <unordered_set>

#include "search/beam.h"
#include "search/writer.h"

namespace verbeam {

// One way for a hypothesis to end the text.
struct Ending {
  Move move;
  const Hypothesis* from;
  uint64_t text;
  Step step;
};

// Up to `count`, best first.
std::vector<Ending> endings_of(const Rules& rules, const Beam& beam, size_t count);

// Writes paths, which come best first, until it has `count` different texts.
class Ranking {
 public:
  Ranking(const Setup& setup, size_t count) : setup_(setup), count_(count) {}

  bool full() const { return transcripts_.size() == count_; }
  bool wants(int64_t score) const;
  void add(std::span<const Step> path, int64_t score);
  std::vector<Transcript> take() { return std::move(transcripts_); }

 private:
  const Setup& setup_;
  size_t count_;
  std::vector<Transcript> transcripts_;
  std::unordered_set<size_t> texts_;  // hashes; several spellings can write one word
  int64_t best_ = 0, most_refund_ = INT64_MAX;
};

// Ends the utterance and writes up to `count` different texts from the beam's root on, best first.
std::vector<Transcript> finish(const Setup& setup, const Beam& beam, size_t count);

}  // namespace verbeam

#pragma once

#include <span>
#include <vector>

#include "text/grammar/grammar.h"

// Finds the cheapest path through a text's candidates, and takes back what is in doubt.
namespace verbeam::formatting {

struct Lattice {
  std::span<const HeardWord> words;
  std::span<const Gap> gaps;
  std::span<const Candidate> candidates;
  // What the tagger charges for keeping each word, and for each candidate with its reading.
  std::vector<float> keep_costs, costs;
  // By word: how much more clearly than usual a candidate that starts there must win.
  std::vector<float> reluctance;
  bool is_live = false;
};

struct Choice {
  const Candidate* candidate;
  // False if it won too narrowly, or a rival with another value came close: its words then stay.
  bool written = true;
};

// In the order of the words, with no two overlapping.
std::vector<Choice> choose(const Lattice& lattice, const Grammar& grammar);

}  // namespace verbeam::formatting

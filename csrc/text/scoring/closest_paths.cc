#include "text/scoring/closest_paths.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace verbeam::text {
namespace {

constexpr int64_t kEditCost = int64_t{1} << 40, kOtherValueCost = 1 << 20;

// The cheapest way to have read up to one vertex of each graph, and the vertices before.
struct Cell {
  int64_t cost = std::numeric_limits<int64_t>::max();
  int row = 0, column = 0;
};

}  // namespace

std::vector<WordPair> closest_paths(const WordGraph& reference, const WordGraph& hypothesis) {
  const size_t width = hypothesis.size();
  std::vector<Cell> cells(reference.size() * width);
  cells[0].cost = 0;
  const auto relax = [&](Cell& cell, int row, int column, int64_t step) {
    const int64_t cost = cells[row * width + column].cost + step;
    if (cost < cell.cost) cell = {cost, row, column};
  };
  for (int row = 0; row < reference.size(); ++row) {
    const WordGraph::Vertex& said = reference[row];
    // The two starts have no words to compare.
    for (int column = row == 0; column < hypothesis.size(); ++column) {
      const WordGraph::Vertex& heard = hypothesis[column];
      const WordPair pair{&said.word, &heard.word};
      const int64_t both =
          (!pair.same_text() ? kEditCost : pair.values_differ() * kOtherValueCost) + said.unusual +
          heard.unusual;
      Cell& cell = cells[row * width + column];
      for (const int above : reference.predecessors(row)) {
        for (const int left : hypothesis.predecessors(column)) relax(cell, above, left, both);
        relax(cell, above, column, kEditCost + said.unusual);
      }
      for (const int left : hypothesis.predecessors(column)) {
        relax(cell, row, left, kEditCost + heard.unusual);
      }
    }
  }

  Cell last;
  for (const int row : reference.ends()) {
    for (const int column : hypothesis.ends()) relax(last, row, column, 0);
  }
  std::vector<WordPair> pairs;
  while (last.row || last.column) {
    const Cell& before = cells[last.row * width + last.column];
    pairs.push_back({before.row != last.row ? &reference[last.row].word : nullptr,
                     before.column != last.column ? &hypothesis[last.column].word : nullptr});
    last = before;
  }
  std::ranges::reverse(pairs);
  return pairs;
}

}  // namespace verbeam::text

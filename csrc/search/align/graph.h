#pragma once

#include <span>
#include <vector>

#include "base/score.h"
#include "search/align/manuscript.h"

namespace verbeam::align {

// What it costs to depart from the script, in nats.
struct Departures {
  float skip_opening, skipped_letter;  // words that are written and not said
  float aside_opening, aside_letter;   // speech that the script lacks
};

// Every way to say some units, or to leave them out: each reading, in each split into tokens.
struct Graph {
  // In place of a token: any speech.
  static constexpr uint32_t kAside = UINT32_MAX;

  struct Arc {
    uint32_t from, to, token;
    Score cost;
    uint32_t span;
  };
  // It takes no frame. All shortcuts into a node come before any that leaves it.
  struct Shortcut {
    uint32_t from, to;
    Score cost;
  };
  // The units that are read together, as "$5 million" is.
  struct Span {
    uint32_t begin, end;
  };

  size_t states() const { return inside_word.size() + arcs.size(); }

  std::vector<uint8_t> inside_word;  // for each node; node 0 is the start
  uint32_t last_node = 0;
  std::vector<Arc> arcs;
  std::vector<Shortcut> shortcuts;
  std::vector<Span> spans;
};

struct GraphSources {
  const Manuscript& script;
  const Speller& speller;
  const text::Normalizer& normalizer;
};

// The units ascend. If all the readings would take more than `most_states`, it has the usual ones.
void build_graph(const GraphSources& sources, const Departures& costs,
                 std::span<const uint32_t> units, size_t most_states, Graph& graph);

}  // namespace verbeam::align

// What the host and the kernels exchange. docs/architecture.md describes the whole.
#pragma once

#include "cuda/warp.h"
#include "search/rules.h"

namespace verbeam::cuda {

// Frames are pruned and read in tiles of one for each lane.
inline constexpr uint32_t kTileFrames = kLanes;

enum class Kernel : uint8_t { kPruneNarrow, kPruneWide, kPack, kSearch };

// How far the device takes an item, and so what its output holds.
enum class Goal : uint8_t {
  kSurvivors,  // Report::count survivors, then each frame's end
  kBeam,       // Report::hypotheses hypotheses, then Report::count new steps
  kBestPath,   // Report::count steps, from the first to the last
};

enum class Status : uint32_t {
  kPending,  // set by the host before the launch
  kDone,
  kNeedsRoom,  // a buffer filled, and the item must run again with more
  kSuspect,    // the emissions look unusable; the host decides, and words the error
};

struct alignas(16) PrunedFrame {
  Survivor sole;   // of a frame with more, `token` is their place among the item's survivors
  float best;      // the highest value
  uint32_t count;  // 0 for an unusable frame; kSumsToOne may be added
};
inline constexpr uint32_t kSumsToOne = 1u << 31;

struct Candidate {
  Move move;
  uint64_t key;
  Mass mass;
  uint32_t from;      // among the hypotheses
  uint32_t survivor;  // its rank in the frame
  uint32_t slot;      // of its key in the table
  Score rank;
};

// The capacities of an item's buffers.
struct Room {
  uint32_t survivors, steps, candidates;
};

// The state of a search that has already begun. Its steps are followed by room for the new ones.
struct Resume {
  const Hypothesis* hypotheses;
  const Step* steps;
  uint32_t hypothesis_count, step_count;  // both 0 to start afresh
  uint32_t frames, settled_token;
};

struct Item {
  Emissions emissions;
  const Rules* rules;
  Resume resume;
  Room room;
  uint32_t first_tile;
  uint64_t survivors_wanted;  // starts at 0, and may pass the room
  PrunedFrame* frames;
  Survivor* survivors;
  Step* steps;
  Hypothesis* hypotheses;  // two beams
  Candidate* candidates;
  uint32_t* table;  // table_size(room.candidates) slots
  uint32_t* trail;  // one for each frame, and two more
  char* output;     // in the host's memory
};

struct alignas(16) Report {
  int64_t score;  // the frames' best values, plus what the search has added
  uint32_t count, hypotheses;
  uint32_t settled_token;
  Status status;
};

struct Launch {
  Item* items;
  const uint32_t* tile_items;  // the item of each tile
  Report* reports;             // in the host's memory
  uint32_t warps_per_tile;     // a power of two up to kTileFrames, for Kernel::kPruneWide
  Goal goal;
};

VERBEAM_HD uint32_t table_size(uint32_t candidates) {
  uint32_t size = kLanes;
  while (size < 2 * candidates) size *= 2;
  return size;
}

}  // namespace verbeam::cuda

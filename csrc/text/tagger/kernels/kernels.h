#pragma once

#include <cstddef>
#include <cstdint>

// The compact tagger's arithmetic, compiled for each instruction set. All give the same bits: sums
// are integers, and every float goes through the same operations whatever the width of a vector.
namespace verbeam::formatting {

// The bytes of four inputs.
using Quad = uint32_t;
// Weights lie as [panels][quads][outputs of a panel], the order in which they are read.
inline constexpr size_t kWidestPanel = 64;

// out[rows, outputs] = start + (in x weights) * row_scales * weight_scales
struct Product {
  size_t rows, quads, outputs;  // whole panels
  const Quad* in;
  size_t in_stride;
  const float* row_scales;
  const Quad* weights;
  const float* weight_scales;
  const int32_t* weight_sums;
  const float* start;  // one row
  float* out;
  size_t out_stride;
  bool from_last_panel;
};

struct Kernels {
  const char* name;
  size_t panel;  // its outputs
  // Every quad of `quantize` is XORed with this: some instructions want unsigned bytes.
  Quad flip;
  // Rounds to steps from -127 to 127, and returns the step. Needs room for whole panels.
  float (*quantize)(const float* values, size_t count, Quad* steps);
  void (*multiply)(const Product& product);
  // One step of an LSTM, from the 4 * `hidden` sums of its gates.
  void (*advance)(const float* gates, size_t hidden, float* cell, float* state);
};

extern const Kernels kBaselineKernels, kAvx2Kernels, kAvxVnniKernels, kAvx512Kernels,
    kDotProductKernels;

// The fastest that may be used.
const Kernels& kernels();

}  // namespace verbeam::formatting

#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <vector>

#include "text/tagger/kernels/kernels.h"

namespace verbeam::formatting {

// A vector that straddles two cache lines takes twice as long to load.
template <class T>
struct LineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  LineAllocator() = default;
  template <class Other>
  LineAllocator(LineAllocator<Other>) {}
  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* items, size_t) { operator delete(items, kLine); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Aligned = std::vector<T, LineAllocator<T>>;

// Rows of floats that lie `stride` apart.
struct Rows {
  // Room in `store`, which only grows, for rows of whole panels. Their values are arbitrary.
  static Rows in(Aligned<float>& store, size_t rows, size_t width);

  float* operator[](size_t row) const { return data + row * stride; }
  Rows from_row(size_t row) const { return {(*this)[row], stride}; }
  Rows from_column(size_t column) const { return {data + column, stride}; }

  float* data;
  size_t stride;
};

// Rows rounded to bytes, each with its own scale, so that no row changes the result of another.
class ByteRows {
 public:
  void assign(Rows values, size_t rows, size_t width);

 private:
  friend class Linear;

  size_t stride_ = 0;
  Aligned<Quad> steps_;
  std::vector<float> scales_;
};

// Its weights are bytes, with a scale for each output.
class Linear {
 public:
  // The sum of more products could pass 32 bits.
  static constexpr size_t kMostInputs = 1 << 16;

  Linear() = default;
  // `weights` is [outputs, inputs]. No bias means zeros.
  Linear(std::span<const float> weights, std::span<const float> bias, size_t inputs);

  size_t inputs() const { return inputs_; }
  size_t outputs() const { return outputs_; }

  // Reads `rows` rows from `first` on. Writes whole panels.
  void apply(const ByteRows& in, size_t first, size_t rows, Rows out) const;
  // Adds the first row's product, without the bias. The order of panels changes only the speed.
  void accumulate(const ByteRows& in, float* sums, bool from_last_panel) const;

 private:
  Product product(const ByteRows& in, size_t first, size_t rows, Rows out) const;

  size_t inputs_ = 0, outputs_ = 0;
  Aligned<Quad> panels_;
  Aligned<float> scales_, bias_;
  Aligned<int32_t> sums_;
};

// One direction of one layer, with torch's order of gates: input, forget, cell, output.
struct Lstm {
  size_t hidden() const { return recurrent.inputs(); }
  void apply(const ByteRows& in, size_t rows, Rows out, bool backwards) const;

  Linear input, recurrent;
};

}  // namespace verbeam::formatting

#pragma once

#include <forward_list>
#include <optional>
#include <vector>

#include "emissions/emissions.h"
#include "python/bindings.h"

namespace verbeam::python {

// Views Python arrays without copying, and keeps them alive. Use and destroy it with the GIL.
class Borrower {
 public:
  Borrower() = default;
  Borrower(const Borrower&) = delete;
  ~Borrower();

  Emissions matrix(py::handle array);
  // From a [batch, frames, tokens] array or a list of matrices, cut to `lengths` unless it is None.
  std::vector<Emissions> batch(py::handle arrays, py::handle lengths);

 private:
  struct Array {
    Emissions last_axes;
    int axes;
    size_t items;  // with three axes
    ptrdiff_t item_stride;
  };

  Array borrow(py::handle array);
  void keep(py::handle array);
  std::optional<Array> from_numpy(py::handle array);
  std::optional<Array> from_buffer(py::handle array);
  static Array from_capsule(py::handle capsule);
  uintptr_t stream_of(py::handle array, int device);

  std::forward_list<Py_buffer> buffers_;
  py::object first_kept_;  // most calls have one array, and so allocate nothing
  std::vector<py::object> kept_;
  // Asking for a stream is slow, so arrays of one type on one device share the answer.
  std::pair<PyTypeObject*, int> asked_{nullptr, kHost};
  uintptr_t stream_ = 0;
};

}  // namespace verbeam::python

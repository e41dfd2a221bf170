#pragma once

#include <span>
#include <vector>

#include "python/bindings.h"
#include "search/updates.h"

namespace verbeam::python {

// Makes the Python results. At these speeds calling a class costs as much as the search, so the
// objects are filled in directly; each keeps a capsule from which it builds the rest on demand.
class Results {
 public:
  // `update` derives from UpdateFields.
  Results(py::type transcript, py::type update, py::object frame_seconds);

  // The first, with all of them as its alternatives.
  py::object transcript(std::vector<Transcript> found) const;
  py::list transcripts(std::vector<std::vector<Transcript>> batch) const;
  // `words` is the share() of the Updates that it belongs to.
  py::object update(const Update& update, py::handle words) const;
  static py::object share(Updates& updates);

 private:
  // One of a class's __slots__, set without looking its name up.
  struct Slot {
    py::object descriptor;
    void set(py::handle object, py::handle value) const;
  };

  py::object one(Transcript transcript) const;

  py::type transcript_, update_;
  Slot native_, seconds_, text_, score_;
  py::object frame_seconds_;
};

// An instance of the named tuple `type`, which takes over `values`. They must hold no container.
py::object named_tuple(py::handle type, std::span<py::object> values);

// The body of a function that Python calls directly. A call through pybind11 costs a good part of
// a short chunk's search.
template <class Make>
PyObject* from_slot(Make make) noexcept {
  try {
    return make().release().ptr();
  } catch (...) {
    py::detail::try_translate_exceptions();
    return nullptr;
  }
}

// The data of a result, from its `_native`.
const Transcript& open_capsule(py::handle capsule);

void bind_results(py::module_& module);

}  // namespace verbeam::python

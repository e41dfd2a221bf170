#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/packed_transcript.h"
#include "python/bindings.h"
#include "search/updates.h"

namespace verbeam::python {

// Makes the Python results. At these speeds calling a class costs as much as the search, so each
// object holds the core's result, and builds a field from it when that is first read.
class Results {
 public:
  // They derive from TranscriptFields and UpdateFields.
  Results(py::type transcript, py::type update, std::optional<double> frame_seconds);

  // The first, with all of them as its alternatives.
  py::object transcript(std::span<const Transcript> ranked) const;
  py::object transcript(PackedTranscript::Pointer ranked) const;
  py::list transcripts(std::vector<PackedTranscript::Pointer> batch) const;
  // The first of the updates, which takes over the words of them all.
  py::object first_update(Updates& updates) const;
  // Any other, given that one.
  py::object later_update(const Update& update, py::handle first) const;

 private:
  py::type transcript_, update_;
  double frame_seconds_;  // 0 if unknown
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

// The core's result in a Transcript that a decoder made.
const PackedTranscript& packed_in(py::handle transcript);

void bind_results(py::module_& module);

}  // namespace verbeam::python

#pragma once

#include "python/results.h"
#include "search/align/aligner.h"

namespace verbeam::python {

py::object align_one(const Aligner& aligner, const Results& results, py::handle emissions,
                     py::handle text);
// A tuple, unlike a list, cannot drop its strings while other threads run.
py::list align_each(const Aligner& aligner, const Results& results, py::handle batch,
                    const py::tuple& texts, py::handle lengths);

void bind_alignment(py::module_& module);

}  // namespace verbeam::python

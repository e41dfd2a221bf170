#pragma once

#include "python/results.h"
#include "search/transducer/decoder.h"

namespace verbeam::python {

// The _core.TransducerDecoder.
py::object bound(transducer::Decoder decoder, const Results& results);

void bind_transducers(py::module_& module);

}  // namespace verbeam::python

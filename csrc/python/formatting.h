#pragma once

#include "python/bindings.h"

namespace verbeam::python {

// The part of bind_formatting() for what a formatter is made from.
void bind_taggers(py::module_& module);

}  // namespace verbeam::python

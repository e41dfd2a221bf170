#pragma once

#include "python/bindings.h"

namespace verbeam::python {

void bind_settings(py::module_& module);

}  // namespace verbeam::python

#pragma once

#include <string>
#include <string_view>

#include "python/bindings.h"

namespace verbeam::python {

// The UTF-8 of a str, which keeps it.
inline std::string_view utf8(py::handle text) {
  if (!PyUnicode_Check(text.ptr())) {
    throw py::type_error(std::string("a text must be a str, not ") + Py_TYPE(text.ptr())->tp_name);
  }
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (!bytes) throw py::error_already_set();
  return {bytes, static_cast<size_t>(size)};
}

}  // namespace verbeam::python

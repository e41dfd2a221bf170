// A formatter's house style.

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "python/bindings.h"
#include "text/format/assembly.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;

py::dict read_replacements(const std::string& path) {
  py::dict spellings;
  for (const auto& [spoken, written] : fm::read_replacements(path)) {
    spellings[py::str(spoken)] = written;
  }
  return spellings;
}

}  // namespace

void bind_house_style(py::module_& module) {
  py::class_<fm::HouseStyle>(module, "HouseStyle")
      .def_readwrite("dictation", &fm::HouseStyle::dictation)
      .def_readwrite("fillers", &fm::HouseStyle::fillers)
      .def_readwrite("replacements", &fm::HouseStyle::replacements)
      .def_readwrite("locale", &fm::HouseStyle::locale)
      .def_readwrite("words_lm", &fm::HouseStyle::words_lm);
  module.def("read_replacements", &read_replacements);
}

}  // namespace verbeam::python

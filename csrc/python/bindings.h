#pragma once

#include <pybind11/pybind11.h>

namespace verbeam::python {

namespace py = pybind11;

void bind_lm(py::module_& module);

void bind_lexicon(py::module_& module);

void bind_decoding(py::module_& module);
void bind_logits(py::module_& module);

void bind_text(py::module_& module);

void bind_grammar(py::module_& module);
void bind_formatting(py::module_& module);
void bind_house_style(py::module_& module);

}  // namespace verbeam::python

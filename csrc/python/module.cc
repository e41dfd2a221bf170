#include "base/thread_pool.h"
#include "python/bindings.h"

PYBIND11_MODULE(_core, module) {
  module.def("available_cores", &verbeam::available_cores);
  verbeam::python::bind_formatting(module);
  verbeam::python::bind_lm(module);
  verbeam::python::bind_text(module);
  verbeam::python::bind_lexicon(module);
  verbeam::python::bind_decoding(module);
}

#include "base/mapped_file.h"
#include "base/thread_pool.h"
#include "python/escapes.h"
#include "python/settings.h"

namespace verbeam::python {
namespace {

void translate(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    py::set_error(PyExc_ValueError, escaped_text(error.what(), "backslashreplace"));
  } catch (const FileError& error) {
    errno = error.code().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path.c_str());
  }
}

}  // namespace
}  // namespace verbeam::python

PYBIND11_MODULE(_core, module) {
  pybind11::register_local_exception_translator(verbeam::python::translate);
  module.def("available_cores", &verbeam::available_cores);
  verbeam::python::bind_formatting(module);
  verbeam::python::bind_grammar(module);
  verbeam::python::bind_lm(module);
  verbeam::python::bind_house_style(module);
  verbeam::python::bind_text(module);
  verbeam::python::bind_lexicon(module);
  verbeam::python::bind_settings(module);
  verbeam::python::bind_decoding(module);
  verbeam::python::bind_logits(module);
}

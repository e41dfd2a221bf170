// A formatter's house style.

#include <pybind11/stl.h>

#include "python/bindings.h"
#include "text/format/assembly.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;

// `words_lm` is null unless the style needs it.
void set_house_style(fm::FormatterOptions& options, bool dictation, bool fillers,
                     fm::ReplacementList replacements, std::string locale,
                     std::shared_ptr<LanguageModel> words_lm) {
  options.style = {dictation, fillers, std::move(replacements), std::move(locale),
                   [words_lm] { return words_lm; }};
}

py::dict read_replacements(const std::string& path) {
  py::dict spellings;
  for (const auto& [spoken, written] : fm::read_replacements(path)) {
    spellings[py::str(spoken)] = written;
  }
  return spellings;
}

}  // namespace

void bind_house_style(py::module_& module) {
  module.def("set_house_style", &set_house_style);
  module.def("read_replacements", &read_replacements);
}

}  // namespace verbeam::python

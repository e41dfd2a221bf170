// The grammar, for labelling training data as it would write it.

#include "text/grammar/grammar.h"

#include <pybind11/stl.h>

#include "base/error.h"
#include "python/bindings.h"
#include "text/grammar/fragments.h"
#include "text/language.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;

// Lower-case words with no marks between them, and the ways to write them.
class Lattice {
 public:
  Lattice(std::string_view tag, std::vector<std::string> words) : words_(std::move(words)) {
    const text::Language* language = text::find_language(tag);
    if (!language) reject("there is no grammar for the language '", tag, "'");
    grammar_ = &language->grammar();
    for (const std::string& word : words_) heard_.push_back({word});
    gaps = grammar_->gaps(heard_);
    candidates = grammar_->candidates(heard_, gaps);
  }

  std::vector<std::string> tags(const fm::Candidate& candidate) const {
    if (candidate.last > heard_.size()) reject("the candidate is of other words");
    return fm::tags_of(candidate, heard_, *grammar_);
  }

  std::vector<fm::Gap> gaps;
  std::vector<fm::Candidate> candidates;

 private:
  const fm::Grammar* grammar_;
  std::vector<std::string> words_;
  std::vector<fm::HeardWord> heard_;
};

}  // namespace

void bind_grammar(py::module_& module) {
  py::class_<fm::Gap>(module, "Gap")
      .def_readonly("cost", &fm::Gap::cost)
      .def_readonly("tied", &fm::Gap::tied);
  py::class_<fm::Candidate>(module, "Candidate")
      .def_readonly("first", &fm::Candidate::first)
      .def_readonly("last", &fm::Candidate::last)
      .def_readonly("cost", &fm::Candidate::cost)
      .def_readonly("text", &fm::Candidate::text)
      .def_readonly("kind", &fm::Candidate::kind)
      .def_property_readonly(
          "shape", [](const fm::Candidate& self) { return fm::names_of(self.shape).label; });
  py::class_<Lattice>(module, "Lattice")
      .def(py::init<std::string_view, std::vector<std::string>>())
      .def_readonly("gaps", &Lattice::gaps)
      .def_readonly("candidates", &Lattice::candidates)
      .def("tags", &Lattice::tags);
}

}  // namespace verbeam::python

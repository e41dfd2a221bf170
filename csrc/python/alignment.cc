#include "python/alignment.h"

#include <pybind11/numpy.h>

#include "base/for_item.h"
#include "base/unicode.h"
#include "python/arrays.h"
#include "python/signals.h"
#include "python/strings.h"
#include "search/align/fixed_tokens.h"
#include "search/align/notes.h"

namespace verbeam::python {
namespace {

py::handle mismatch_type;  // which the module keeps

py::object result_of(const Results& results, const Transcript& transcript) {
  return results.transcript({&transcript, 1});
}

template <class T>
using Dense = py::array_t<T, py::array::c_style | py::array::forcecast>;

// Each is [1, frames].
struct TokenPath {
  py::array labels, scores;
};

// From [1, frames, tokens] and [1, targets].
template <class Value>
TokenPath fixed_path(const Dense<Value>& values, const Dense<int64_t>& targets, int64_t blank) {
  const py::ssize_t frames = values.shape(1), columns = values.shape(2);
  Dense<int64_t> labels({py::ssize_t{1}, frames});
  Dense<Value> scores({py::ssize_t{1}, frames});
  const std::span<int64_t> path(labels.mutable_data(), frames);
  const std::vector<int64_t> wanted(targets.data(), targets.data() + targets.size());
  const Value* rows = values.data();
  without_gil([&] { align::align_fixed_tokens(rows, columns, wanted, blank, path); });
  Value* score = scores.mutable_data();
  for (py::ssize_t at = 0; at < frames; ++at) score[at] = rows[at * columns + path[at]];
  return {labels, scores};
}

TokenPath align_fixed_tokens(const py::array& values, const Dense<int64_t>& targets,
                             int64_t blank) {
  if (values.ndim() != 3 || values.shape(0) != 1) reject("the values must be [1, frames, tokens]");
  return values.itemsize() == sizeof(double) ? fixed_path<double>(values, targets, blank)
                                             : fixed_path<float>(values, targets, blank);
}

py::list notes_in(py::handle given) {
  const std::string_view text = utf8(given);
  const py::object names[] = {py::none(), py::str("direction"), py::str("label")};
  py::list notes;
  for (const align::Note note : align::notes_in(text, unicode::words_in(text))) {
    notes.append(names[static_cast<int>(note)]);
  }
  return notes;
}

}  // namespace

py::object align_one(const Aligner& aligner, const Results& results, py::handle emissions,
                     py::handle text) {
  Borrower borrower;
  const Aligner::Recording recording{borrower.matrix(emissions), utf8(text)};
  return result_of(results, without_gil([&] { return aligner.align(recording); }));
}

py::list align_each(const Aligner& aligner, const Results& results, py::handle batch,
                    const py::tuple& texts, py::handle lengths) {
  Borrower borrower;
  const std::vector<Emissions> items = borrower.batch(batch, lengths);
  if (texts.size() != items.size()) {
    reject("there are ", items.size(), " items but ", texts.size(), " texts");
  }
  std::vector<Aligner::Recording> recordings;
  for (const Emissions& item : items) recordings.push_back({item, utf8(texts[recordings.size()])});
  py::list list;
  for (Aligner::Result& result : without_gil([&] { return aligner.align_batch(recordings); })) {
    const auto* mismatch = std::get_if<ScriptMismatch>(&result);
    list.append(mismatch ? mismatch_type(mismatch->what())
                         : result_of(results, std::get<Transcript>(result)));
  }
  return list;
}

void bind_alignment(py::module_& module) {
  mismatch_type =
      py::register_local_exception<ScriptMismatch>(module, "ScriptMismatchError", PyExc_ValueError);
  mismatch_type.attr("__doc__") = "Next to nothing of the text is said in the audio.";
  py::class_<TokenPath>(module, "TokenPath")
      .def_readonly("labels", &TokenPath::labels)
      .def_readonly("scores", &TokenPath::scores);
  module.def("align_fixed_tokens", &align_fixed_tokens);
  module.def("notes_in", &notes_in);
}

}  // namespace verbeam::python

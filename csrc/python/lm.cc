#include <pybind11/stl.h>

#include "lm/estimation/kneser_ney.h"
#include "lm/language_model.h"
#include "lm/packed_file.h"
#include "python/bindings.h"

namespace verbeam::python {
namespace {

// Words and messages may hold any bytes of a file.
py::str text_of(std::string_view bytes, const char* errors = "surrogateescape") {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), errors);
  if (!text) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

template <class Load>
std::shared_ptr<LanguageModel> without_gil(Load load) {
  try {
    py::gil_scoped_release released;
    return load();
  } catch (const std::invalid_argument& error) {
    py::set_error(PyExc_ValueError, text_of(error.what(), "backslashreplace"));
  } catch (const FileError& error) {
    errno = error.code().value();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path.c_str());
  }
  throw py::error_already_set();
}

std::shared_ptr<LanguageModel> read_stream(const std::string& name, const py::object& stream) {
  return without_gil([&] {
    return LanguageModel::read(name, [&](char* buffer, size_t size) {
      py::gil_scoped_acquire acquired;
      check_signals();
      return stream.attr("readinto")(py::memoryview::from_memory(buffer, size)).cast<size_t>();
    });
  });
}

ByteSink sink_into(const py::object& stream) {
  return [&stream](std::string_view bytes) {
    check_signals();
    if (!bytes.empty()) stream.attr("write")(py::memoryview::from_memory(bytes));
  };
}

py::list words_of(const LanguageModel& model) {
  py::list words;
  for (WordId id = 0; id < model.view().word_count; ++id) {
    if (!model.is_marker(id)) words.append(text_of(model.word(id)));
  }
  return words;
}

py::list commonest(const LanguageModel& model, size_t count) {
  py::list words;
  for (const WordId id : model.commonest(count)) words.append(text_of(model.word(id)));
  return words;
}

py::list warnings_of(const LanguageModel& model) {
  py::list warnings;
  for (const auto& warning : model.warnings())
    warnings.append(text_of(warning, "backslashreplace"));
  return warnings;
}

NgramTree estimate(Corpus& corpus, std::vector<uint32_t> thresholds,
                   std::optional<std::vector<std::string>> allowed_words, uint64_t max_words,
                   const py::function& on_step) {
  const EstimationSettings settings{std::move(thresholds), std::move(allowed_words), max_words};
  Corpus taken = std::exchange(corpus, {});
  py::gil_scoped_release released;
  return estimate_kneser_ney(std::move(taken), settings, [&] {
    py::gil_scoped_acquire acquired;
    check_signals();
    on_step();
  });
}

void bind_estimation(py::module_& module) {
  module.attr("MAX_LM_ORDER") = kMaxOrder;
  py::class_<Corpus>(module, "Corpus")
      .def(py::init())
      .def("add", &Corpus::add)
      .def("estimate", &estimate);
  py::class_<NgramTree>(module, "NgramTree")
      .def("counts", &NgramTree::counts)
      .def("write_arpa", [](const NgramTree& tree,
                            const py::object& stream) { tree.write_arpa(sink_into(stream)); })
      .def("write_compiled",
           [](const NgramTree& tree, const py::object& stream) {
             LanguageModel(tree.to_model()).save(sink_into(stream));
           })
      .def("write_packed", [](const NgramTree& tree, const py::object& stream) {
        write_packed(tree, sink_into(stream));
      });
}

}  // namespace

void bind_lm(py::module_& module) {
  bind_estimation(module);
  using Model = LanguageModel;
  py::class_<Model, std::shared_ptr<Model>>(module, "LanguageModel")
      .def_static(
          "load",
          [](const std::string& path) { return without_gil([&] { return Model::load(path); }); })
      .def_static("read", &read_stream)
      .def("counts",
           [](const Model& model) {
             return std::vector(model.counts().begin(), model.counts().end());
           })
      .def("memory_bytes", &Model::memory_bytes)
      .def("warnings", &warnings_of)
      .def("words", &words_of)
      .def("commonest", &commonest)
      .def("find", &Model::find)
      .def("score", &Model::score)
      .def("save",
           [](const Model& model, const py::object& stream) { model.save(sink_into(stream)); });
}

}  // namespace verbeam::python

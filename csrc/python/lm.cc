#include <pybind11/stl.h>

#include "lm/arpa_writer.h"
#include "lm/estimation/kneser_ney.h"
#include "lm/estimation/mixture.h"
#include "lm/language_model.h"
#include "lm/packed_file.h"
#include "python/escapes.h"
#include "python/signals.h"

namespace verbeam::python {
namespace {

ByteSource source_from(const py::object& stream) {
  return [&stream](char* buffer, size_t size) {
    const py::gil_scoped_acquire acquired;
    return stream.attr("readinto")(py::memoryview::from_memory(buffer, size)).cast<size_t>();
  };
}

std::shared_ptr<LanguageModel> read_stream(const std::string& name, const py::object& stream) {
  return without_gil([&] { return LanguageModel::read(name, source_from(stream)); });
}

ByteSink sink_into(const py::object& stream) {
  return [&stream](std::string_view bytes) {
    constexpr size_t kBlockBytes = 1 << 24;
    for (size_t at = 0; at < bytes.size(); at += kBlockBytes) {
      check_interrupt();
      const py::gil_scoped_acquire acquired;
      stream.attr("write")(py::memoryview::from_memory(bytes.substr(at, kBlockBytes)));
    }
  };
}

py::list words_of(const LanguageModel& model) {
  py::list words;
  for (WordId id = 0; id < model.view().word_count; ++id) {
    if (!model.is_marker(id)) words.append(escaped_text(model.word(id)));
  }
  return words;
}

py::list commonest(const LanguageModel& model, size_t count) {
  py::list words;
  for (const WordId id : model.commonest(count)) words.append(escaped_text(model.word(id)));
  return words;
}

py::list warnings_of(const LanguageModel& model) {
  py::list warnings;
  for (const auto& warning : model.warnings())
    warnings.append(escaped_text(warning, "backslashreplace"));
  return warnings;
}

NgramTree estimate(Corpus& corpus, std::vector<uint32_t> thresholds,
                   std::optional<std::vector<std::string>> allowed_words, uint64_t max_words,
                   const py::function& on_step) {
  const EstimationSettings settings{std::move(thresholds), std::move(allowed_words), max_words};
  Corpus taken = std::exchange(corpus, {});
  const auto step = [&] {
    const py::gil_scoped_acquire acquired;
    on_step();
  };
  return without_gil([&] { return estimate_kneser_ney(std::move(taken), settings, step); });
}

void bind_estimation(py::module_& module) {
  module.attr("MAX_LM_ORDER") = kMaxOrder;
  py::class_<Corpus>(module, "Corpus")
      .def(py::init())
      .def("add", &Corpus::add)
      .def("estimate", &estimate);
  py::class_<NgramTree>(module, "NgramTree")
      .def("counts", &NgramTree::counts)
      .def("write_arpa",
           [](const NgramTree& tree, const py::object& stream) {
             without_gil([&] { write_arpa(tree, sink_into(stream)); });
           })
      .def("write_compiled",
           [](const NgramTree& tree, const py::object& stream) {
             without_gil([&] { LanguageModel(tree.to_model()).save(sink_into(stream)); });
           })
      .def("write_packed", [](const NgramTree& tree, const py::object& stream) {
        without_gil([&] { write_packed(tree, sink_into(stream)); });
      });
}

void bind_mixture(py::module_& module) {
  py::class_<Mixture>(module, "Mixture")
      .def(py::init([](const std::vector<std::shared_ptr<LanguageModel>>& models) {
        return without_gil([&] { return Mixture({models.begin(), models.end()}); });
      }))
      .def("fit", [](const Mixture& self,
                     const Corpus& text) { return without_gil([&] { return self.fit(text); }); })
      .def("add_ngrams",
           [](Mixture& self, size_t model, const py::object& stream, int threads) {
             const ByteSource file = stream.is_none() ? nullptr : source_from(stream);
             without_gil([&] { self.add_ngrams(model, file, threads); });
           })
      .def("mix", [](Mixture& self, const std::vector<double>& weights) {
        return without_gil([&] { return self.mix(weights); });
      });
}

}  // namespace

void bind_lm(py::module_& module) {
  bind_estimation(module);
  bind_mixture(module);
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
      .def("save", [](const Model& model, const py::object& stream) {
        without_gil([&] { model.save(sink_into(stream)); });
      });
}

}  // namespace verbeam::python

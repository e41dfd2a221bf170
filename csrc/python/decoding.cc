#include <pybind11/stl.h>

#include "base/unicode.h"
#include "emissions/probabilities.h"
#include "python/alignment.h"
#include "python/arrays.h"
#include "python/results.h"
#include "python/searches.h"
#include "python/signals.h"
#include "python/strings.h"
#include "python/transducers.h"
#include "scorer/boost_list.h"
#include "search/ctc/cuda/kernels.h"
#include "search/ctc/forced.h"
#include "search/ctc/stream.h"
#include "search/settings.h"

namespace verbeam::python {
namespace {

// A str, or a tuple of the text, the weight and the spoken form or None.
Phrase phrase_in(py::handle item) {
  if (PyUnicode_Check(item.ptr())) return {utf8(item)};
  const auto fields = item.cast<py::tuple>();
  const py::object spoken = fields[2];
  return {utf8(fields[0]), fields[1].cast<double>(), spoken.is_none() ? "" : utf8(spoken)};
}

py::list phrase_rows(std::string_view name, std::string_view text, const py::type& type) {
  py::list rows;
  for (const Phrase& phrase : parse_phrases(name, text)) {
    py::object fields[] = {
        py::str(unicode::squeezed(phrase.text)), py::float_(phrase.weight),
        phrase.spoken.empty() ? py::object(py::none()) : py::cast(phrase.spoken)};
    rows.append(named_tuple(type, fields));
  }
  return rows;
}

using BoundStream = StreamWithResults<Stream>;

// Adds a method that Python calls directly, which `method` must outlive.
void add_method(py::handle type, PyMethodDef& method) {
  type.attr(method.ml_name) = py::reinterpret_steal<py::object>(
      PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method));
}

template <class Bound>
Bound& bound_in(PyObject* self) {
  const auto held = reinterpret_cast<py::detail::instance*>(self)->get_value_and_holder();
  if (!held.holder_constructed()) throw py::type_error("this must come from a verbeam.Decoder");
  return *held.value_ptr<Bound>();
}

PyObject* feed_stream(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                      PyObject* names) {
  return from_slot([&] {
    const Py_ssize_t named = names ? PyTuple_GET_SIZE(names) : 0;
    if (count + named != 1 || (named && utf8(PyTuple_GET_ITEM(names, 0)) != "chunk")) {
      throw py::type_error("feed() takes one argument, `chunk`");
    }
    return bound_in<BoundStream>(self).feed(arguments[0]);
  });
}

PyMethodDef feed_method{"feed", reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(feed_stream)),
                        METH_FASTCALL | METH_KEYWORDS,
                        "feed($self, /, chunk)\n--\n\nTake the next [frames, tokens] emissions "
                        "and return an Update."};

struct BoundDecoder {
  std::shared_ptr<const SearchTables> tables;
  std::shared_ptr<const Decoder> decoder;
  Results results;
  std::unique_ptr<const Aligner> aligner;

  // A tuple, unlike a list, cannot drop its strings while other threads run.
  BoostList compile_boost(const py::tuple& items) const {
    std::vector<Phrase> phrases;
    phrases.reserve(items.size());
    for (const py::handle item : items) phrases.push_back(phrase_in(item));
    return without_gil([&] { return BoostList(decoder->scorer(), *tables, phrases); });
  }

  py::object decode(py::handle emissions, py::handle boost, int64_t nbest) const {
    Borrower borrower;
    const Utterance utterance{borrower.matrix(emissions), boost_in(boost)};
    return results.transcript(without_gil([&] { return decoder->decode(utterance, nbest); }));
  }

  py::list decode_batch(py::handle batch, py::handle lengths, py::handle boosts,
                        int64_t nbest) const {
    Borrower borrower;
    const auto utterances = with_boosts<Utterance>(borrower.batch(batch, lengths), boosts);
    auto found = without_gil([&] { return decoder->decode_batch(utterances, nbest); });
    return results.transcripts(std::move(found));
  }

  py::object align(py::handle emissions, py::handle text) const {
    return align_one(*aligner, results, emissions, text);
  }

  py::list align_batch(py::handle batch, const py::tuple& texts, py::handle lengths) const {
    return align_each(*aligner, results, batch, texts, lengths);
  }

  py::list language_scores(const py::list& transcripts, py::handle boost) const {
    const Boost* phrases = boost_in(boost);
    py::list scores;
    for (const py::handle transcript : transcripts) {
      scores.append(language_score(*decoder, phrases, packed_in(transcript).tokens()));
    }
    return scores;
  }

  std::unique_ptr<BoundStream> stream(std::shared_ptr<Boost> boost, bool keep_history) const {
    return std::unique_ptr<BoundStream>(
        new BoundStream{{decoder, std::move(boost), keep_history}, results});
  }

  // A tuple, so that no other thread can take a stream away while the GIL is released.
  py::list feed_batch(const py::tuple& handles, py::handle chunks, py::handle lengths) const {
    std::vector<BoundStream*> bound;
    std::vector<Stream*> streams;
    py::detail::make_caster<BoundStream> caster;  // making one looks the type up
    for (const py::handle handle : handles) {
      if (!caster.load(handle, false))
        throw py::type_error("streams must come from Decoder.stream()");
      streams.push_back(&bound.emplace_back(static_cast<BoundStream*>(caster))->stream);
    }
    Borrower borrower;
    const std::vector<Emissions> items = borrower.batch(chunks, lengths);
    auto updates = without_gil([&] { return Stream::feed_batch(*decoder, streams, items); });
    py::list objects;
    for (Updates& run : updates) BoundStream::add_updates(run, bound, objects);
    return objects;
  }

  py::object for_transducers() const {
    return bound({{decoder, &decoder->scorer()}, decoder->settings()}, results);
  }
};

PyObject* decode_one(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  return from_slot([&] {
    if (count != 3) throw py::type_error("decode() takes the emissions, a boost and nbest");
    py::detail::make_caster<int64_t> nbest;
    if (!nbest.load(arguments[2], true)) throw py::type_error("nbest must be a whole number");
    return bound_in<BoundDecoder>(self).decode(arguments[0], arguments[1], nbest);
  });
}

PyMethodDef decode_method{"decode",
                          reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(decode_one)),
                          METH_FASTCALL, "decode($self, emissions, boost, nbest, /)\n--\n\n"};

BoundDecoder make_decoder(std::shared_ptr<SearchTables> tables, const SettingValues& given,
                          std::string_view backend, int platform, py::type transcript,
                          py::type update, std::optional<double> frame_seconds) {
  Settings settings = settings_for(given, *tables, backend_named(backend));
  settings.platform = static_cast<cuda::Platform>(platform);
  const auto decoder = std::make_shared<Decoder>(tables->lexicon(), settings);
  return {tables,
          decoder,
          {std::move(transcript), std::move(update), frame_seconds},
          std::make_unique<Aligner>(*decoder, *tables, frame_seconds)};
}

py::dict gpu_counts() {
  const cuda::Counts& counts = cuda::counts;
  using namespace py::literals;
  return py::dict(
      "table_uploads"_a = counts.table_uploads.load(),
      "allocations"_a = cuda::buffer_allocations.load(), "launches"_a = counts.launches.load(),
      "searched"_a = counts.searched.load(), "reruns"_a = counts.reruns.load(),
      "left_to_host"_a = counts.left_to_host.load(), "audited"_a = counts.audited.load(),
      "received_early"_a = counts.received_early.load(), "running_ns"_a = counts.running_ns.load(),
      "waiting_ns"_a = counts.waiting_ns.load(), "receiving_ns"_a = counts.receiving_ns.load());
}

void warn_of_gpu(const std::string& message) {
  const py::gil_scoped_acquire locked;
  if (PyErr_WarnEx(PyExc_RuntimeWarning, message.c_str(), 1) != 0) throw py::error_already_set();
}

}  // namespace

void bind_decoding(py::module_& module) {
  bind_results(module);
  bind_transducers(module);
  bind_alignment(module);
  module.def("simd_name", &simd_name);
  module.def("holds_probabilities", [](py::handle array) {
    Borrower borrower;
    const Emissions matrix = borrower.matrix(array);
    return matrix.device == kHost && holds_probabilities(matrix);
  });
  module.attr("HAS_GPU_EMULATOR") = cuda::has_emulator();
  module.def("gpu_counts", &gpu_counts);
  module.def("plant_gpu_fault",
             [](int fault) { cuda::plant_fault(static_cast<cuda::Fault>(fault)); });
  cuda::set_notifier(warn_of_gpu);
  module.def("check_setting", &check_setting);
  module.def("with_defaults", &with_defaults);
  module.def("parse_phrases", &phrase_rows);
  module.attr("AUTO_TRIALS") = cuda::Race::kTrials;
  py::class_<Boost, std::shared_ptr<Boost>>(module, "Boost");
  py::class_<BoostList>(module, "BoostList")
      .def_readonly("boost", &BoostList::boost)
      .def_readonly("unspellable", &BoostList::unspellable)
      .def_property_readonly("warning", &BoostList::warning);
  py::class_<BoundStream>(module, "Stream",
                          "One utterance, fed in chunks. Decoder.stream() makes it.")
      .def("flush", &BoundStream::flush,
           "Make the tentative words final, as at a pause, and return an Update.")
      .def("finish", &BoundStream::finish,
           "End the utterance. Without history, the Transcript holds what was not yet final.");
  add_method(module.attr("Stream"), feed_method);
  py::class_<BoundDecoder>(module, "Decoder")
      .def(py::init(&make_decoder))
      .def("compile_boost", &BoundDecoder::compile_boost)
      .def("decode_batch", &BoundDecoder::decode_batch)
      .def("align", &BoundDecoder::align)
      .def("align_batch", &BoundDecoder::align_batch)
      .def("language_scores", &BoundDecoder::language_scores)
      .def("for_transducers", &BoundDecoder::for_transducers)
      .def("stream", &BoundDecoder::stream)
      .def("feed_batch", &BoundDecoder::feed_batch);
  add_method(module.attr("Decoder"), decode_method);
}

}  // namespace verbeam::python

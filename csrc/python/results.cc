#include "python/results.h"

#include "base/host_device.h"
#include "search/align/untimed.h"

namespace verbeam::python {
namespace {

constexpr const char* kCapsuleName = "verbeam.transcript";

py::object own(PyObject* object) {
  if (!object) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

py::object text_of(std::string_view bytes) {
  return own(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

py::object instance_of(py::handle type, Py_ssize_t items = 0) {
  auto* raw = reinterpret_cast<PyTypeObject*>(type.ptr());
  return own(raw->tp_alloc(raw, items));
}

py::object make_capsule(Transcript transcript) {
  auto held = std::make_unique<Transcript>(std::move(transcript));
  const auto destroy = [](PyObject* capsule) { delete &open_capsule(capsule); };
  py::object capsule = own(PyCapsule_New(held.get(), kCapsuleName, destroy));
  held.release();
  return capsule;
}

py::handle word_type() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> storage;
  const auto find = []() -> py::object {
    return py::module_::import("verbeam.decoding.transcript").attr("Word");
  };
  return storage.call_once_and_store_result(find).get_stored();
}

// Instances of Word, whose fields are in this order.
py::list words(py::handle capsule, py::handle frame_seconds, size_t begin, size_t end) {
  const Transcript& transcript = open_capsule(capsule);
  const py::handle type = word_type();
  const bool timed = !frame_seconds.is_none();
  const double period = timed ? frame_seconds.cast<double>() : 0;
  const auto seconds = [&](uint32_t frame) -> py::object {
    if (timed) return py::float_(seconds_at(frame, period));
    return py::none();
  };
  end = std::min(end, transcript.words.size());
  begin = std::min(begin, end);
  py::list list(end - begin);
  Py_ssize_t index = 0;
  for (const Word& word : std::span(transcript.words).subspan(begin, end - begin)) {
    py::object values[] = {text_of(transcript.text_of(word)),
                           seconds(word.start_frame),
                           seconds(word.end_frame),
                           py::float_(confidence_of(word.log_odds)),
                           py::int_(word.start_frame),
                           py::int_(word.end_frame),
                           py::bool_(word.boosted),
                           py::none(),
                           py::none()};
    if (word.start_frame == kUntimed) std::fill(values + 1, values + 6, py::none());
    PyList_SET_ITEM(list.ptr(), index++, named_tuple(type, values).release().ptr());
  }
  return list;
}

// For each transcript, its (text, (start_frame, end_frame)). Alternatives agree in most words, and
// share those tuples.
py::list word_frames(const py::list& capsules) {
  struct CachedTuple {
    std::string_view text;
    uint32_t start_frame, end_frame;
    py::object tuple;
  };
  std::vector<CachedTuple> made(1024);
  py::list lists;
  for (const py::handle capsule : capsules) {
    const Transcript& transcript = open_capsule(capsule);
    py::list list(transcript.words.size());
    Py_ssize_t index = 0;
    for (const Word& word : transcript.words) {
      const std::string_view text = transcript.text_of(word);
      CachedTuple& known = made[(word.start_frame * 7 + text.size()) % made.size()];
      if (known.text != text || known.start_frame != word.start_frame ||
          known.end_frame != word.end_frame) {
        known = {text, word.start_frame, word.end_frame,
                 py::make_tuple(text_of(text), py::make_tuple(word.start_frame, word.end_frame))};
      }
      PyList_SET_ITEM(list.ptr(), index++, known.tuple.inc_ref().ptr());
    }
    lists.append(list);
  }
  return lists;
}

template <uint32_t TimedToken::* kColumn>
py::list token_column(py::handle capsule) {
  const std::vector<TimedToken>& tokens = open_capsule(capsule).tokens;
  py::list list(tokens.size());
  for (size_t at = 0; at < tokens.size(); ++at) {
    PyList_SET_ITEM(list.ptr(), at, py::int_(tokens[at].*kColumn).release().ptr());
  }
  return list;
}

// The two types below are read for each chunk or item, so they use Python's own slots.
struct UpdateObject {
  PyObject base;
  PyObject *words, *frame_seconds;  // a capsule, and a float or None
  Update update;
};

template <uint32_t Update::* kBegin, uint32_t Update::* kEnd>
PyObject* words_of_update(PyObject* self, void*) {
  const auto& held = *reinterpret_cast<UpdateObject*>(self);
  if (held.update.*kBegin == held.update.*kEnd) return PyList_New(0);
  return from_slot([&] {
    return words(held.words, held.frame_seconds, held.update.*kBegin, held.update.*kEnd);
  });
}

PyObject* silence_frames(PyObject* self, void*) {
  return PyLong_FromUnsignedLong(reinterpret_cast<UpdateObject*>(self)->update.trailing_silence);
}

PyObject* silence_seconds(PyObject* self, void*) {
  const auto& held = *reinterpret_cast<UpdateObject*>(self);
  if (!held.frame_seconds || held.frame_seconds == Py_None) Py_RETURN_NONE;
  return PyFloat_FromDouble(held.update.trailing_silence * PyFloat_AsDouble(held.frame_seconds));
}

void free_update(PyObject* self) {
  const auto& held = *reinterpret_cast<UpdateObject*>(self);
  Py_XDECREF(held.words);
  Py_XDECREF(held.frame_seconds);
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

py::object update_base() {
  static PyGetSetDef fields[] = {
      {"final", words_of_update<&Update::begin, &Update::final_end>, nullptr,
       "The words that have just become final.", nullptr},
      {"tentative", words_of_update<&Update::final_end, &Update::end>, nullptr,
       "The best guess at what follows the final words; its last word may be unfinished.", nullptr},
      {"trailing_silence", silence_frames, nullptr, "The frames since the last word.", nullptr},
      {"trailing_silence_seconds", silence_seconds, nullptr,
       "The same in seconds, or None if the frame's length is unknown.", nullptr},
      {}};
  PyType_Slot slots[] = {
      {Py_tp_getset, fields}, {Py_tp_dealloc, reinterpret_cast<void*>(free_update)}, {}};
  PyType_Spec spec{"verbeam._core.UpdateFields", sizeof(UpdateObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return own(PyType_FromSpec(&spec));
}

// As functools.cached_property: once the words are in the transcript's dict, they hide this.
PyObject* words_on_demand(PyObject* self, PyObject* transcript, PyObject*) {
  if (!transcript || transcript == Py_None) return Py_NewRef(self);
  static PyObject* const native = PyUnicode_InternFromString("_native");
  static PyObject* const frame_seconds = PyUnicode_InternFromString("_frame_seconds");
  static PyObject* const name = PyUnicode_InternFromString("words");
  return from_slot([&] {
    const py::object capsule = py::getattr(transcript, native);
    py::list list = words(capsule, py::getattr(transcript, frame_seconds), 0, SIZE_MAX);
    py::setattr(transcript, name, list);
    return list;
  });
}

py::object words_descriptor() {
  PyType_Slot slots[] = {{Py_tp_descr_get, reinterpret_cast<void*>(words_on_demand)}, {}};
  PyType_Spec spec{"verbeam._core.WordsOnDemand", sizeof(PyObject), 0, Py_TPFLAGS_DEFAULT, slots};
  return own(PyType_FromSpec(&spec));
}

}  // namespace

py::object named_tuple(py::handle type, std::span<py::object> values) {
  py::object tuple = instance_of(type, values.size());
  for (size_t at = 0; at < values.size(); ++at) {
    PyTuple_SET_ITEM(tuple.ptr(), at, values[at].release().ptr());
  }
  // It can be in no cycle, and tracking so many would make the collector the main cost.
  PyObject_GC_UnTrack(tuple.ptr());
  return tuple;
}

const Transcript& open_capsule(py::handle capsule) {
  const auto* transcript =
      static_cast<Transcript*>(PyCapsule_GetPointer(capsule.ptr(), kCapsuleName));
  if (!transcript) throw py::error_already_set();
  return *transcript;
}

void Results::Slot::set(py::handle object, py::handle value) const {
  if (Py_TYPE(descriptor.ptr())->tp_descr_set(descriptor.ptr(), object.ptr(), value.ptr()) != 0) {
    throw py::error_already_set();
  }
}

Results::Results(py::type transcript, py::type update, py::object frame_seconds)
    : transcript_(transcript),
      update_(std::move(update)),
      native_{transcript.attr("_native")},
      seconds_{transcript.attr("_frame_seconds")},
      text_{transcript.attr("text")},
      score_{transcript.attr("score")},
      frame_seconds_(std::move(frame_seconds)) {}

py::object Results::one(Transcript transcript) const {
  const py::object text = text_of(transcript.text), score = py::float_(transcript.score);
  py::object object = instance_of(transcript_);
  native_.set(object, make_capsule(std::move(transcript)));
  seconds_.set(object, frame_seconds_);
  text_.set(object, text);
  score_.set(object, score);
  return object;
}

py::object Results::transcript(std::vector<Transcript> found) const {
  py::object best = one(std::move(found.front()));
  if (found.size() > 1) {
    py::list others;
    for (Transcript& other : std::span(found).subspan(1)) others.append(one(std::move(other)));
    best.attr("_runners_up") = others;
  }
  return best;
}

py::list Results::transcripts(std::vector<std::vector<Transcript>> batch) const {
  // Collections in mid-batch would free nothing, and cost more than the objects do.
  struct PausedCollector {
    const bool was_enabled = PyGC_Disable();
    ~PausedCollector() {
      if (was_enabled) PyGC_Enable();
    }
  } paused;
  py::list list(batch.size());
  for (size_t item = 0; item < batch.size(); ++item) {
    // Other threads wrote them.
    if (item + 8 < batch.size()) prefetch(batch[item + 8].data());
    if (item + 4 < batch.size()) prefetch(batch[item + 4].front().text.data());
    PyList_SET_ITEM(list.ptr(), item, transcript(std::move(batch[item])).release().ptr());
  }
  return list;
}

py::object Results::share(Updates& updates) { return make_capsule(std::move(updates.words)); }

py::object Results::update(const Update& update, py::handle words) const {
  py::object object = instance_of(update_);
  auto& held = *reinterpret_cast<UpdateObject*>(object.ptr());
  held.words = words.inc_ref().ptr();
  held.frame_seconds = frame_seconds_.inc_ref().ptr();
  held.update = update;
  return object;
}

void bind_results(py::module_& module) {
  module.attr("UpdateFields") = update_base();
  module.attr("WordsOnDemand") = words_descriptor();
  module.def("word_frames", &word_frames);
  module.def("tokens", &token_column<&TimedToken::token>);
  module.def("timesteps", &token_column<&TimedToken::frame>);
}

}  // namespace verbeam::python

#include "python/results.h"

#include <array>

#include "base/host_device.h"
#include "search/align/untimed.h"

namespace verbeam::python {
namespace {

py::object own(PyObject* object) {
  if (!object) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

py::object text_of(std::string_view bytes) {
  return own(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

PyTypeObject* as_type(py::handle type) { return reinterpret_cast<PyTypeObject*>(type.ptr()); }

// All zeros after its head.
py::object instance_of(py::handle type) { return own(as_type(type)->tp_alloc(as_type(type), 0)); }

void free_instance(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

py::handle word_type() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> storage;
  const auto find = []() -> py::object {
    return py::module_::import("verbeam.decoding.transcript").attr("Word");
  };
  return storage.call_once_and_store_result(find).get_stored();
}

// An instance of Word, whose fields are in this order.
py::object make_word(const Word& word, std::string_view bytes, double frame_seconds) {
  const auto seconds = [&](uint32_t frame) -> py::object {
    if (frame_seconds) return py::float_(seconds_at(frame, frame_seconds));
    return py::none();
  };
  py::object values[] = {text_of(bytes),
                         seconds(word.start_frame),
                         seconds(word.end_frame),
                         py::float_(confidence_of(word.log_odds)),
                         py::int_(word.start_frame),
                         py::int_(word.end_frame),
                         py::bool_(word.boosted),
                         py::none(),
                         py::none()};
  if (word.start_frame == kUntimed) std::fill(values + 1, values + 6, py::none());
  return named_tuple(word_type(), values);
}

py::object list_of(std::span<const Word> words, std::string_view text, double frame_seconds) {
  py::list list(words.size());
  Py_ssize_t index = 0;
  for (const Word& word : words) {
    PyList_SET_ITEM(list.ptr(), index++,
                    make_word(word, bytes_of(word, text), frame_seconds).release().ptr());
  }
  return list;
}

py::object list_of(std::span<const TimedToken> tokens, uint32_t TimedToken::* column) {
  py::list list(tokens.size());
  for (size_t at = 0; at < tokens.size(); ++at) {
    PyList_SET_ITEM(list.ptr(), at, py::int_(tokens[at].*column).release().ptr());
  }
  return list;
}

// For each transcript, its (text, (start_frame, end_frame)). Alternatives agree in most words, and
// share those tuples.
py::list word_frames(const py::list& transcripts) {
  struct CachedTuple {
    std::string_view text;
    uint32_t start_frame, end_frame;
    py::object tuple;
  };
  std::vector<CachedTuple> made(1024);
  py::list lists;
  for (const py::handle transcript : transcripts) {
    const PackedTranscript& packed = packed_in(transcript);
    py::list list(packed.words().size());
    Py_ssize_t index = 0;
    for (const Word& word : packed.words()) {
      const std::string_view text = bytes_of(word, packed.text());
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

// The two types below are made and read for each item or chunk, so they use Python's own slots.

enum Field { kText, kScore, kWords, kTokens, kTimesteps, kRunnersUp, kFieldCount };

struct TranscriptObject {
  PyObject base;
  std::array<PyObject*, kFieldCount> fields;  // null until read or set
  PackedTranscript* packed;                   // null unless a decoder made it
  double frame_seconds;
};

PyTypeObject* transcript_base;  // which the module keeps

TranscriptObject& as_transcript(py::handle self) {
  return *reinterpret_cast<TranscriptObject*>(self.ptr());
}

py::object build(Field field, const PackedTranscript& packed, double frame_seconds) {
  switch (field) {
    case kText:
      return text_of(packed.text());
    case kScore:
      return py::float_(packed.score);
    case kWords:
      return list_of(packed.words(), packed.text(), frame_seconds);
    case kTokens:
      return list_of(packed.tokens(), &TimedToken::token);
    case kTimesteps:
      return list_of(packed.tokens(), &TimedToken::frame);
    default:
      return py::tuple();
  }
}

template <Field kField>
PyObject* get_field(PyObject* self, void*) {
  TranscriptObject& held = as_transcript(self);
  PyObject*& field = held.fields[kField];
  if (field) return Py_NewRef(field);
  return from_slot([&] {
    if (!held.packed) throw py::attribute_error("this field of the Transcript has not been set");
    py::object built = build(kField, *held.packed, held.frame_seconds);
    // The collector may have let another thread in.
    if (!field) field = built.release().ptr();
    return py::reinterpret_borrow<py::object>(field);
  });
}

template <Field kField>
int set_field(PyObject* self, PyObject* value, void*) {
  Py_XSETREF(as_transcript(self).fields[kField], Py_XNewRef(value));
  return 0;
}

template <Field kField>
PyGetSetDef field_named(const char* name) {
  return {name, get_field<kField>, set_field<kField>, nullptr, nullptr};
}

PyObject* has_built_words(PyObject* self, void*) {
  return PyBool_FromLong(as_transcript(self).fields[kWords] != nullptr);
}

int visit_transcript(PyObject* self, visitproc visit, void* arg) {
  for (PyObject* field : as_transcript(self).fields) Py_VISIT(field);
  Py_VISIT(Py_TYPE(self));
  return 0;
}

int clear_transcript(PyObject* self) {
  for (PyObject*& field : as_transcript(self).fields) Py_CLEAR(field);
  return 0;
}

void free_transcript(PyObject* self) {
  PyObject_GC_UnTrack(self);
  clear_transcript(self);
  PackedTranscript::Free()(as_transcript(self).packed);
  free_instance(self);
}

py::object transcript_fields() {
  static PyGetSetDef fields[] = {field_named<kText>("text"),
                                 field_named<kScore>("score"),
                                 field_named<kWords>("words"),
                                 field_named<kTokens>("tokens"),
                                 field_named<kTimesteps>("timesteps"),
                                 field_named<kRunnersUp>("_runners_up"),
                                 {"_has_built_words", has_built_words, nullptr, nullptr, nullptr},
                                 {}};
  PyType_Slot slots[] = {{Py_tp_getset, fields},
                         {Py_tp_traverse, reinterpret_cast<void*>(visit_transcript)},
                         {Py_tp_clear, reinterpret_cast<void*>(clear_transcript)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(free_transcript)},
                         {}};
  PyType_Spec spec{"verbeam._core.TranscriptFields", sizeof(TranscriptObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
  return own(PyType_FromSpec(&spec));
}

struct UpdateObject {
  PyObject base;
  Update update;
  double frame_seconds;
  // Of the updates that share some words, the first holds them and the others hold the first.
  Transcript* words;
  PyObject* first;
  alignas(Transcript) char storage[sizeof(Transcript)];
};

UpdateObject& as_update(py::handle self) { return *reinterpret_cast<UpdateObject*>(self.ptr()); }

template <uint32_t Update::* kBegin, uint32_t Update::* kEnd>
PyObject* words_of_update(PyObject* self, void*) {
  const UpdateObject& held = as_update(self);
  const uint32_t begin = held.update.*kBegin, end = held.update.*kEnd;
  if (begin == end) return PyList_New(0);
  return from_slot([&] {
    const auto words = std::span(held.words->words).subspan(begin, end - begin);
    return list_of(words, held.words->text, held.frame_seconds);
  });
}

PyObject* silence_frames(PyObject* self, void*) {
  return PyLong_FromUnsignedLong(as_update(self).update.trailing_silence);
}

PyObject* silence_seconds(PyObject* self, void*) {
  const UpdateObject& held = as_update(self);
  if (!held.frame_seconds) Py_RETURN_NONE;
  return PyFloat_FromDouble(held.update.trailing_silence * held.frame_seconds);
}

void free_update(PyObject* self) {
  const UpdateObject& held = as_update(self);
  if (held.words && !held.first) held.words->~Transcript();
  Py_XDECREF(held.first);
  free_instance(self);
}

py::object update_fields() {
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

}  // namespace

py::object named_tuple(py::handle type, std::span<py::object> values) {
  // Untracked: it can be in no cycle, and tracking so many would make the collector the main cost.
  PyTupleObject* tuple = PyObject_GC_NewVar(PyTupleObject, as_type(type), values.size());
  if (!tuple) throw py::error_already_set();
#if PY_VERSION_HEX >= 0x030E0000
  tuple->ob_hash = -1;  // not yet worked out
#endif
  PyObject** item = tuple->ob_item;
  for (py::object& value : values) *item++ = value.release().ptr();
  return own(reinterpret_cast<PyObject*>(tuple));
}

const PackedTranscript& packed_in(py::handle transcript) {
  if (!PyObject_TypeCheck(transcript.ptr(), transcript_base) || !as_transcript(transcript).packed) {
    throw py::type_error("expected a Transcript that a decoder made");
  }
  return *as_transcript(transcript).packed;
}

Results::Results(py::type transcript, py::type update, std::optional<double> frame_seconds)
    : transcript_(std::move(transcript)),
      update_(std::move(update)),
      frame_seconds_(frame_seconds.value_or(0)) {}

py::object Results::transcript(std::span<const Transcript> ranked) const {
  return transcript(PackedTranscript::pack(ranked));
}

py::object Results::transcript(PackedTranscript::Pointer ranked) const {
  const auto take_first = [&] {
    py::object object = instance_of(transcript_);
    TranscriptObject& held = as_transcript(object);
    held.frame_seconds = frame_seconds_;
    held.packed = ranked.release();
    ranked = std::move(held.packed->next);
    return object;
  };
  py::object best = take_first();
  if (ranked) {
    py::list others;
    while (ranked) others.append(take_first());
    as_transcript(best).fields[kRunnersUp] = others.release().ptr();
  }
  return best;
}

py::list Results::transcripts(std::vector<PackedTranscript::Pointer> batch) const {
  // Collections in mid-batch would free nothing, and cost more than the objects do.
  struct PausedCollector {
    const bool was_enabled = PyGC_Disable();
    ~PausedCollector() {
      if (was_enabled) PyGC_Enable();
    }
  } paused;
  py::list list(batch.size());
  for (size_t item = 0; item < batch.size(); ++item) {
    // Other threads wrote them. The text is made now, while it can be fetched ahead.
    if (item + 16 < batch.size()) prefetch(batch[item + 16].get());
    if (item + 16 < batch.size()) prefetch(batch[item + 16].get() + 1);
    if (item + 8 < batch.size()) {
      const std::string_view ahead = batch[item + 8]->text();
      for (const size_t at : {size_t{0}, ahead.size() / 2, ahead.size()})
        prefetch(ahead.data() + at);
    }
    py::object text = text_of(batch[item]->text());
    py::object made = transcript(std::move(batch[item]));
    as_transcript(made).fields[kText] = text.release().ptr();
    PyList_SET_ITEM(list.ptr(), item, made.release().ptr());
  }
  return list;
}

py::object Results::first_update(Updates& updates) const {
  py::object object = instance_of(update_);
  UpdateObject& held = as_update(object);
  held.update = updates.updates.front();
  held.frame_seconds = frame_seconds_;
  held.words = new (held.storage) Transcript(std::move(updates.words));
  return object;
}

py::object Results::later_update(const Update& update, py::handle first) const {
  py::object object = instance_of(update_);
  UpdateObject& held = as_update(object);
  held.update = update;
  held.frame_seconds = frame_seconds_;
  held.words = as_update(first).words;
  held.first = first.inc_ref().ptr();
  return object;
}

void bind_results(py::module_& module) {
  const py::object fields = transcript_fields();
  transcript_base = as_type(fields);
  module.attr("TranscriptFields") = fields;
  module.attr("UpdateFields") = update_fields();
  module.def("word_frames", &word_frames);
}

}  // namespace verbeam::python

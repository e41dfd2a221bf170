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

// Instances of the named tuple `type`, whose fields are in this order.
py::list words(py::handle capsule, py::type type, py::handle frame_seconds, size_t begin,
               size_t end) {
  const Transcript& transcript = open_capsule(capsule);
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
  struct Made {
    std::string_view text;
    uint32_t start_frame, end_frame;
    py::object tuple;
  };
  std::vector<Made> made(1024);
  py::list lists;
  for (const py::handle capsule : capsules) {
    const Transcript& transcript = open_capsule(capsule);
    py::list list(transcript.words.size());
    Py_ssize_t index = 0;
    for (const Word& word : transcript.words) {
      const std::string_view text = transcript.text_of(word);
      Made& known = made[(word.start_frame * 7 + text.size()) % made.size()];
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
    : transcript_{transcript, {transcript.attr("_native")}, {transcript.attr("_frame_seconds")}},
      update_{update, {update.attr("_native")}, {update.attr("_frame_seconds")}},
      text_{transcript.attr("text")},
      score_{transcript.attr("score")},
      begin_{update.attr("_begin")},
      final_end_{update.attr("_final_end")},
      end_{update.attr("_end")},
      trailing_silence_{update.attr("trailing_silence")},
      frame_seconds_(std::move(frame_seconds)) {}

py::object Results::holding(const Kind& kind, py::handle capsule) const {
  py::object object = instance_of(kind.type);
  kind.frame_seconds.set(object, frame_seconds_);
  kind.native.set(object, capsule);
  return object;
}

py::object Results::one(Transcript transcript) const {
  const py::object text = text_of(transcript.text), score = py::float_(transcript.score);
  py::object object = holding(transcript_, make_capsule(std::move(transcript)));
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
  py::object object = holding(update_, words);
  begin_.set(object, py::int_(update.begin));
  final_end_.set(object, py::int_(update.final_end));
  end_.set(object, py::int_(update.end));
  trailing_silence_.set(object, py::int_(update.trailing_silence));
  return object;
}

void bind_results(py::module_& module) {
  module.def("words", &words, py::arg(), py::arg(), py::arg(), py::arg("begin") = 0,
             py::arg("end") = SIZE_MAX);
  module.def("word_frames", &word_frames);
  module.def("tokens", &token_column<&TimedToken::token>);
  module.def("timesteps", &token_column<&TimedToken::frame>);
}

}  // namespace verbeam::python

#include <pybind11/stl.h>

#include "base/thread_pool.h"
#include "base/utf8.h"
#include "python/bindings.h"
#include "python/results.h"
#include "python/signals.h"
#include "python/strings.h"
#include "text/language.h"
#include "text/readings/interjections.h"
#include "text/scoring/reconcile.h"

namespace verbeam::python {
namespace {

using text::Normalizer;

constexpr size_t kTextsPerTask = 256;

const Normalizer* normalizer_of(py::handle tag) {
  const text::Language* language = text::find_language(utf8(tag));
  return language ? &language->normalizer() : nullptr;
}

// A tuple, unlike a list, cannot drop its strings while other threads run.
std::vector<std::string_view> utf8_each(const py::tuple& texts) {
  std::vector<std::string_view> views;
  views.reserve(texts.size());
  for (const py::handle text : texts) views.push_back(utf8(text));
  return views;
}

template <class Work>
void for_each_text(size_t count, int threads, const Work& work) {
  const auto run_task = [&](size_t task) {
    const size_t end = std::min(count, (task + 1) * kTextsPerTask);
    for (size_t i = task * kTextsPerTask; i < end; ++i) work(i);
  };
  without_gil(
      [&] { parallel_for((count + kTextsPerTask - 1) / kTextsPerTask, threads, run_task); });
}

std::vector<std::string> normalize_batch(const Normalizer& self, const py::tuple& texts,
                                         int threads) {
  const std::vector<std::string_view> views = utf8_each(texts);
  std::vector<std::string> results(views.size());
  for_each_text(views.size(), threads, [&](size_t i) { results[i] = self.normalize(views[i]); });
  return results;
}

py::list is_reading_batch(const Normalizer& self, const py::tuple& written, const py::tuple& spoken,
                          int threads) {
  const std::vector<std::string_view> spans = utf8_each(written), words = utf8_each(spoken);
  if (spans.size() != words.size()) {
    throw py::value_error(std::to_string(spans.size()) + " written texts but " +
                          std::to_string(words.size()) + " spoken ones");
  }
  std::vector<char> found(spans.size());
  for_each_text(spans.size(), threads,
                [&](size_t i) { found[i] = self.is_reading(spans[i], words[i]); });
  py::list results;
  for (const bool result : found) results.append(result);
  return results;
}

py::list sample(const Normalizer& self, py::handle text, double variety, uint64_t seed,
                const py::type& type) {
  const std::string_view whole = utf8(text);
  py::list spans;
  const char* counted = whole.data();
  size_t end = 0;
  for (const text::SpokenSpan& span : self.sample(whole, variety, seed)) {
    const size_t start = end + utf8::count_characters({counted, span.written.data()});
    end = start + utf8::count_characters(span.written);
    counted = span.written.data() + span.written.size();
    py::object fields[] = {py::cast(text::name_of(span.kind)), py::cast(span.written),
                           py::cast(span.spoken), py::int_(start), py::int_(end)};
    spans.append(named_tuple(type, fields));
  }
  return spans;
}

py::object reconcile(const Normalizer& self, py::handle reference, py::handle hypothesis,
                     const py::function& equal_runs, const py::type& type) {
  const auto align = [&](const std::vector<int>& said, const std::vector<int>& heard) {
    std::vector<text::EqualRun> runs;
    for (const py::handle run : equal_runs(said, heard)) {
      runs.push_back({run.attr("a").cast<size_t>(), run.attr("b").cast<size_t>(),
                      run.attr("size").cast<size_t>()});
    }
    return runs;
  };
  const text::SpokenPair pair = text::reconcile(self, utf8(reference), utf8(hypothesis), align);
  py::object fields[] = {py::str(pair.reference), py::str(pair.hypothesis)};
  return named_tuple(type, fields);
}

}  // namespace

void bind_text(py::module_& module) {
  py::class_<Normalizer>(module, "Normalizer")
      .def_static("of", normalizer_of, py::return_value_policy::reference)
      .def_static("literal", &text::literal_normalizer, py::return_value_policy::reference)
      .def("interjections",
           [](const Normalizer& self) {
             return std::vector(self.interjections().begin(), self.interjections().end());
           })
      .def("normalize",
           [](const Normalizer& self, py::handle text) {
             SignalWatch watch;
             return self.normalize(utf8(text));
           })
      .def("normalize_batch", normalize_batch)
      .def("readings", [](const Normalizer& self, py::handle text,
                          size_t limit) { return self.readings(utf8(text), limit); })
      .def("is_reading",
           [](const Normalizer& self, py::handle written, py::handle spoken) {
             return self.is_reading(utf8(written), utf8(spoken));
           })
      .def("is_reading_batch", is_reading_batch)
      .def("sample", sample)
      .def("reconcile", reconcile);
  py::class_<text::InterjectionFilter>(module, "InterjectionFilter")
      .def(py::init<const Normalizer&, text::InterjectionFilter::Words>())
      .def("blanked", [](const text::InterjectionFilter& self, py::handle text) {
        SignalWatch watch;
        return self.blanked(utf8(text));
      });
}

}  // namespace verbeam::python

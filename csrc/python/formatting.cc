// The formatter, on plain texts, timed words and live text.

#include "python/formatting.h"

#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include <atomic>
#include <utility>

#include "base/error.h"
#include "python/results.h"
#include "python/signals.h"
#include "python/strings.h"
#include "text/format/assembly.h"
#include "text/format/live_text.h"
#include "text/format/turns.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;
using Words = std::vector<fm::TimedWord>;

template <class Number>
std::optional<Number> number_of(py::handle value) {
  if (value.is_none()) return std::nullopt;
  Number number;
  if constexpr (std::is_integral_v<Number>) {
    number = PyLong_AsLongLong(value.ptr());
  } else {
    number = PyFloat_AsDouble(value.ptr());
  }
  if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
  return number;
}

std::string name_of(py::handle value, const char* field) {
  if (value.is_none()) return {};
  if (!PyUnicode_Check(value.ptr())) {
    throw py::type_error(concatenate("a word's ", field, " must be a str or None, not ",
                                     Py_TYPE(value.ptr())->tp_name));
  }
  return std::string(utf8(value));
}

py::object name_or_none(const std::string& name) {
  return name.empty() ? py::object(py::none()) : py::object(py::str(name));
}

// Converts to and from Python's Word, whose fields are in the order of TimedWord's.
struct WordType {
  // A str is a word with no times.
  Words read(py::handle items) const {
    Words words;
    for (const py::handle item : items) {
      if (py::isinstance<py::str>(item)) {
        words.emplace_back().text = utf8(item);
        continue;
      }
      if (!PyObject_TypeCheck(item.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()))) {
        throw py::type_error(concatenate("expected a Word, not ", Py_TYPE(item.ptr())->tp_name));
      }
      const auto fields = py::reinterpret_borrow<py::tuple>(item);
      words.push_back({std::string(utf8(fields[0])), number_of<double>(fields[1]),
                       number_of<double>(fields[2]), number_of<double>(fields[3]),
                       number_of<int64_t>(fields[4]), number_of<int64_t>(fields[5]),
                       py::bool_(fields[6]), name_of(fields[7], "kind"),
                       name_of(fields[8], "speaker")});
    }
    return words;
  }

  fm::TimedText read_transcript(py::handle transcript) const {
    const py::object words = transcript.attr("words"), text = transcript.attr("text");
    return fm::TimedText::from_words(read(words), utf8(text));
  }

  py::list write(std::span<const fm::TimedWord> words) const {
    py::list list;
    for (const fm::TimedWord& word : words) {
      py::object values[] = {
          py::str(word.text),        py::cast(word.start),       py::cast(word.end),
          py::cast(word.confidence), py::cast(word.start_frame), py::cast(word.end_frame),
          py::bool_(word.boosted),   name_or_none(word.kind),    name_or_none(word.speaker)};
      list.append(named_tuple(type, values));
    }
    return list;
  }

  py::type type;
};

struct WrittenText {
  py::str text;
  py::list words;
};

struct TurnWords {
  py::list words, attached;
};

struct BoundLiveText {
  BoundLiveText(std::shared_ptr<const fm::Formatter> formatter, WordType type)
      : live(std::move(formatter)), word_type(std::move(type)) {}

  py::list feed(py::handle words, py::handle tentative, std::optional<double> silence) {
    if (py::hasattr(words, "trailing_silence_seconds")) {
      return feed(words.attr("final"), words.attr("tentative"),
                  silence ? silence : number_of<double>(words.attr("trailing_silence_seconds")));
    }
    const auto read = [&](py::handle items) {
      return py::isinstance<py::str>(items) ? word_type.read(py::make_tuple(items))
                                            : word_type.read(items);
    };
    const Words added = read(words), guess = read(tentative);
    return alone([&] { return live.feed(added, guess, silence.value_or(0)); });
  }

  py::list tentative() {
    return alone([&] { return live.tentative(); });
  }

  py::list finish() {
    return alone([&] { return live.finish(); });
  }

  py::list pending() {
    return alone([&] { return Words(live.pending().begin(), live.pending().end()); });
  }

  template <class Work>
  py::list alone(Work work) {
    if (in_use.exchange(true)) reject("the stream is in use; one thread may use it at a time");
    const auto release = [](std::atomic<bool>* flag) { *flag = false; };
    const std::unique_ptr<std::atomic<bool>, decltype(release)> held(&in_use, release);
    return word_type.write(without_gil(work));
  }

  fm::LiveText live;
  WordType word_type;
  std::atomic<bool> in_use{false};
};

// Batches are tuples, which unlike lists cannot change while other threads run.
struct BoundFormatter : fm::AssembledFormatter {
  // `prepare` makes a Text of a str, and `show` a result of the formatted Text.
  template <class Prepare, class Show>
  py::list each_text(const py::tuple& items, Prepare prepare, Show show) const {
    py::list results;
    const auto bytes_of = [&](size_t item) { return utf8(items[item]).size(); };
    fm::in_parts(items.size(), bytes_of, [&](size_t begin, size_t end) {
      std::vector<fm::Text> texts;
      texts.reserve(end - begin);
      for (size_t item = begin; item < end; ++item) texts.push_back(prepare(utf8(items[item])));
      without_gil([&] { formatter->format(texts, threads); });
      for (const fm::Text& text : texts) results.append(show(text));
    });
    return results;
  }

  py::list format(const py::tuple& items) const {
    const auto prepare = [](std::string_view given) {
      fm::Text text;
      text.text = given;
      return text;
    };
    return each_text(items, prepare, [](const fm::Text& text) { return py::str(text.text); });
  }

  py::list explain(const py::tuple& items, const py::type& columns) const {
    if (!formatter->rewriter) {
      reject("there are no tags to show without inverse text normalization");
    }
    const auto prepare = [](std::string_view given) {
      fm::Text text = fm::TimedText::from_text(std::string(given)).with_origins();
      text.explanation.emplace();
      return text;
    };
    return each_text(items, prepare, [&](const fm::Text& text) {
      using Row = fm::ExplainedWord;
      const auto column = [&](std::string Row::* cell) {
        py::list cells;
        for (const Row& row : *text.explanation) cells.append(row.*cell);
        return cells;
      };
      return columns(text.text, column(&Row::word), column(&Row::tag), column(&Row::swapped_tag),
                     column(&Row::semiotic_class));
    });
  }

  py::list format_words(const py::tuple& items) const {
    std::vector<fm::TimedText> texts;
    for (const py::handle item : items) texts.push_back(word_type.read_transcript(item));
    without_gil([&] { format_timed(*formatter, texts, threads); });
    py::list results;
    for (fm::TimedText& text : texts) {
      const fm::TimedText written = std::exchange(text, {});
      results.append(WrittenText{py::str(written.text), word_type.write(written.words)});
    }
    return results;
  }

  WordType word_type;
};

}  // namespace

void bind_formatting(py::module_& module) {
  bind_taggers(module);
  py::dict bonuses;
  for (size_t mark = 0; mark < fm::kSearchMarks.size(); ++mark) {
    bonuses[py::str(fm::kSearchMarks.substr(mark, 1))] = fm::kUsualBonuses[mark];
  }
  module.attr("MARK_BONUSES") = bonuses;
  module.attr("BEAM") = fm::kUsualBeam;
  py::class_<WrittenText>(module, "WrittenText")
      .def_readonly("text", &WrittenText::text)
      .def_readonly("words", &WrittenText::words);
  py::class_<TurnWords>(module, "TurnWords")
      .def_readonly("words", &TurnWords::words)
      .def_readonly("attached", &TurnWords::attached);
  module.def("turns", [](py::handle transcript, py::type type) {
    const WordType word_type{std::move(type)};
    py::list turns;
    for (const fm::TimedText& turn : fm::turns_of(word_type.read_transcript(transcript).words)) {
      py::list attached;
      for (const fm::TimedWord& word : turn.words) attached.append(*word.attached);
      turns.append(TurnWords{word_type.write(turn.words), attached});
    }
    return turns;
  });
  module.def("joined", [](const py::iterable& texts) {
    Words words;
    for (const py::handle text : texts) words.emplace_back().text = utf8(text);
    return fm::TimedText::from_words(words).text;
  });

  using Options = fm::FormatterOptions;
  py::class_<Options>(module, "FormatterOptions")
      .def(py::init())
      .def_readwrite("model", &Options::model)
      .def_readwrite("numbers_model", &Options::numbers_model)
      .def_readwrite("itn", &Options::itn)
      .def_readwrite("punctuation", &Options::punctuation)
      .def_readwrite("casing", &Options::casing)
      .def_readwrite("check", &Options::check)
      .def_readwrite("mark_bonuses", &Options::mark_bonuses)
      .def_readwrite("beam", &Options::beam)
      .def_readwrite("threads", &Options::threads)
      .def_readwrite("style", &Options::style)
      .def("set_punctuation_lm", [](Options& self, std::shared_ptr<LanguageModel> model) {
        self.punctuation_lm = std::move(model);
      });

  py::class_<BoundLiveText>(module, "FormatterStream",
                            "Takes a stream's final words and gives written words that will not "
                            "change. One thread uses it at a time.")
      .def("feed", &BoundLiveText::feed, py::arg("words"), py::arg("tentative") = py::tuple(),
           py::arg("silence") = py::none(),
           "Add a decoder's Update, or whole words as a str or as Words and strs, and get those "
           "that have become final. `tentative` is the guess at what follows, and `silence` the "
           "seconds since the last word.")
      .def("finish", &BoundLiveText::finish,
           "End the sentence and get the rest. The stream may then go on with another.")
      .def_property_readonly("tentative", &BoundLiveText::tentative,
                             "The written words that follow the final ones. They may change.")
      .def_property_readonly("pending", &BoundLiveText::pending,
                             "The spoken words that have not been given out yet.");
  module.attr("LOOKAHEAD") = fm::kLookahead;
  module.attr("MAX_LAG") = fm::LiveText::kMaxLag;

  py::class_<BoundFormatter>(module, "Formatter")
      .def(py::init([](const Options& options, py::type word) {
        return BoundFormatter{assemble(options), {std::move(word)}};
      }))
      .def_readonly("warning", &BoundFormatter::warning)
      .def("format", &BoundFormatter::format)
      .def("format_words", &BoundFormatter::format_words)
      .def("explain", &BoundFormatter::explain)
      .def("stream", [](const BoundFormatter& self) {
        return std::make_unique<BoundLiveText>(self.formatter, self.word_type);
      });
}

}  // namespace verbeam::python

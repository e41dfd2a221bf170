#include <pybind11/stl.h>

#include "lexicon/spellings.h"
#include "python/bindings.h"

namespace verbeam::python {
namespace {

using TokenRow = std::tuple<std::string, std::string, std::string, bool, bool>;

LexiconSpec make_spec(std::vector<TokenRow> tokens, uint32_t blank,
                      std::shared_ptr<LanguageModel> lm, bool lm_scores_tokens,
                      bool words_end_anywhere, bool spaced) {
  LexiconSpec spec{{}, blank, {}, std::move(lm), lm_scores_tokens, words_end_anywhere, spaced};
  for (TokenRow& row : tokens) {
    spec.tokens.push_back(std::make_from_tuple<TokenSpec>(std::move(row)));
  }
  return spec;
}

// `written` has each of the LM's words, in order, as the tokens' keys spell it.
void respell_lm(LexiconSpec& spec, const std::vector<std::string>& written) {
  spec.words.emplace();
  for (WordId id = 0; id < spec.lm->view().word_count; ++id) {
    if (spec.lm->is_marker(id)) continue;
    spec.words->push_back({"", written.at(spec.words->size()), id});
  }
}

}  // namespace

void bind_lexicon(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::class_<Spellings>(module, "Spellings")
      .def(py::init<const std::vector<std::pair<std::string, uint32_t>>&>())
      .def("add", [](Spellings& self, std::string_view word,
                     const std::vector<std::string_view>& symbols) { self.add(word, symbols); })
      .def("parse", &Spellings::parse, unlocked)
      .def("__len__", &Spellings::size)
      .def("tokens",
           [](const Spellings& self, size_t index) {
             return std::vector(self.tokens(index).begin(), self.tokens(index).end());
           })
      .def("words", &Spellings::words)
      .def("used_tokens", &Spellings::used_tokens)
      .def("left_out", &Spellings::left_out)
      .def("faults", &Spellings::faults);
  py::class_<LexiconSpec>(module, "LexiconSpec")
      .def(py::init(&make_spec))
      .def("respell_lm", &respell_lm, unlocked)
      .def(
          "use",
          [](LexiconSpec& spec, const Spellings& spellings, std::string_view lower,
             std::string_view upper) { spec.words = spellings.specs(spec, lower, upper); },
          unlocked)
      .def(
          "build", [](LexiconSpec& spec) { return std::make_shared<Lexicon>(std::move(spec)); },
          unlocked);
  py::class_<Lexicon, std::shared_ptr<Lexicon>>(module, "Lexicon");
}

}  // namespace verbeam::python

#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "base/unspaced.h"
#include "lexicon/search_tables.h"
#include "lexicon/token_file.h"
#include "lexicon/token_lm.h"
#include "lexicon/word_edges.h"
#include "python/escapes.h"
#include "python/signals.h"

namespace verbeam::python {
namespace {

using Strings = std::vector<std::string>;
using Texts = std::vector<std::string_view>;

Strings bytes_of_each(const py::iterable& texts) {
  Strings all;
  for (const py::handle text : texts) all.push_back(unescaped_bytes(text));
  return all;
}

template <class Range>
py::list text_of_each(const Range& all) {
  py::list texts;
  for (const std::string_view bytes : all) texts.append(escaped_text(bytes));
  return texts;
}

Case case_of_each(const py::iterable& texts) {
  const Strings all = bytes_of_each(texts);
  return case_of(Texts(all.begin(), all.end()));
}

const char* name_of(Scheme scheme) {
  constexpr const char* kNames[] = {"characters", "sentencepiece", "byte-level", "wordpiece"};
  return kNames[static_cast<int>(scheme)];
}

struct Spelling {
  std::string word;
  std::vector<uint32_t> tokens;
};

void bind_tokens(py::module_& module) {
  module.attr("SEPARATORS") = py::tuple(text_of_each(kSeparators));
  module.attr("NEMO_OFFSET") = uint32_t{kNemoOffset};
  module.def("parse_tokens", &parse_tokens);
  module.def("in_id_order", &in_id_order);
  py::class_<Piece>(module, "Piece")
      .def_property_readonly("text", [](const Piece& self) { return escaped_text(self.text); })
      .def_readonly("starts_word", &Piece::starts_word)
      .def_property_readonly("separates", &Piece::separates);
  py::class_<TokenSet>(module, "TokenSet")
      .def(py::init(
          [](const py::list& names, const TokenChoice& blank, const TokenChoice& separator) {
            return TokenSet(bytes_of_each(names), blank, separator);
          }))
      .def_property_readonly("names", [](const TokenSet& self) { return text_of_each(self.names); })
      .def_readonly("blank", &TokenSet::blank)
      .def_readonly("separator", &TokenSet::separator)
      .def_readonly("marks_words", &TokenSet::marks_words)
      .def_property_readonly("scheme", [](const TokenSet& self) { return name_of(self.scheme); })
      .def("pieces", [](const TokenSet& self) { return self.pieces; });
  module.def("token_lm_words",
             [](const TokenSet& tokens, const LanguageModel& lm, std::string_view lm_name) {
               const auto words = token_lm_words(tokens, lm, lm_name);
               return words ? py::object(text_of_each(*words)) : py::object(py::none());
             });
  module.def("lm_form", [](const LanguageModel& lm, py::handle word) {
    const WordId id = find_in_any_case(lm, unescaped_bytes(word));
    return id == kUnknownWord ? py::object(py::none()) : py::object(escaped_text(lm.word(id)));
  });
}

void bind_scripts(py::module_& module) {
  // Each is the inside of a regular expression's character class.
  const auto characters = [](std::initializer_list<Script> scripts) {
    std::u32string ranges;
    for (const Script script : scripts) {
      for (const auto& [first, last] : ranges_of(script)) ranges += {first, U'-', last};
    }
    return ranges;
  };
  using enum Script;
  module.attr("IDEOGRAPHS") = characters({kHan, kKana});
  module.attr("UNSPACED") = characters({kHan, kKana, kAlphabet, kWideMark});
  module.def("unspaced_parts", [](py::handle text) {
    const std::string bytes = unescaped_bytes(text);
    return text_of_each(unspaced_parts(bytes));
  });
}

void bind_key_style(py::module_& module) {
  py::native_enum<Case>(module, "LetterCase", "enum.Enum")
      .value("MIXED", Case::kMixed)
      .value("LOWER", Case::kLower)
      .value("UPPER", Case::kUpper)
      .finalize();
  module.def("case_of", &case_of_each);
  py::class_<KeyStyle>(module, "KeyStyle")
      .def(py::init([](const py::iterable& texts) { return KeyStyle{case_of_each(texts)}; }))
      .def("key", [](const KeyStyle& self, py::handle text) {
        return escaped_text(self.key(unescaped_bytes(text)));
      });
}

}  // namespace

void bind_lexicon(py::module_& module) {
  bind_tokens(module);
  bind_scripts(module);
  bind_key_style(module);
  py::class_<Spelling>(module, "Spelling")
      .def_readonly("word", &Spelling::word)
      .def_readonly("tokens", &Spelling::tokens);
  py::class_<Spellings, std::shared_ptr<Spellings>>(module, "Spellings")
      .def(py::init<std::string, const TokenSet&, std::vector<std::pair<std::string, uint32_t>>>())
      .def("add", [](Spellings& self, std::string_view word,
                     const Texts& symbols) { self.add(word, symbols); })
      .def("parse",
           [](Spellings& self, std::string_view text) { without_gil([&] { self.parse(text); }); })
      .def("check", [](const Spellings& self) { return escaped_text(self.check()); })
      .def("listed", [](const Spellings& self) {
        std::vector<Spelling> rows;
        for (size_t row = 0; row < self.size(); ++row) {
          const auto tokens = self.tokens(row);
          rows.push_back({std::string(self.word(row)), {tokens.begin(), tokens.end()}});
        }
        return rows;
      });
  py::class_<SearchTables, std::shared_ptr<SearchTables>>(module, "SearchTables")
      .def(py::init([](const TokenSet& tokens, std::shared_ptr<LanguageModel> lm,
                       std::string lm_name, std::shared_ptr<Spellings> lexicon,
                       bool unmarked_words) {
        const Sources sources{tokens, lm, lm_name, lexicon, unmarked_words};
        return without_gil([&] { return std::make_shared<SearchTables>(sources); });
      }))
      .def("style", [](const SearchTables& self) { return self.style(); });
}

}  // namespace verbeam::python

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "base/error.h"
#include "python/bindings.h"
#include "python/signals.h"
#include "python/strings.h"
#include "search/logits/token_gains.h"

namespace verbeam::python {
namespace {

using logits::TokenGains;
using logits::Vocabulary;
using Ids = py::array_t<int64_t, py::array::c_style | py::array::forcecast>;

// A tuple, unlike a list, cannot drop its strings while other threads run.
std::shared_ptr<TokenGains> make_gains(std::shared_ptr<Vocabulary> vocabulary,
                                       const py::tuple& items) {
  std::vector<Phrase> phrases;
  for (const py::handle item : items) {
    phrases.push_back({utf8(item.attr("text")), item.attr("weight").cast<double>()});
  }
  return without_gil([&] { return std::make_shared<TokenGains>(vocabulary, phrases); });
}

// A column for each candidate, and a last one for all other tokens.
py::array_t<float> gains_after(const TokenGains& self, const Ids& histories,
                               const Ids& candidates) {
  if (histories.ndim() != 2 || candidates.ndim() != 2 ||
      histories.shape(0) != candidates.shape(0)) {
    reject("the ids and the scores must be matrices with a row for each text");
  }
  const size_t rows = histories.shape(0), length = histories.shape(1), count = candidates.shape(1);
  py::array_t<float> gains({rows, count + 1});
  for (size_t row = 0; row < rows; ++row) {
    float* out = gains.mutable_data(row);
    out[count] = self.fill({histories.data() + row * length, length},
                           {candidates.data() + row * count, count}, {out, count});
  }
  return gains;
}

}  // namespace

void bind_logits(py::module_& module) {
  py::class_<Vocabulary, std::shared_ptr<Vocabulary>>(module, "LogitsVocabulary")
      .def(py::init<const TokenSet&, const std::vector<int64_t>&>());
  py::class_<TokenGains, std::shared_ptr<TokenGains>>(module, "TokenGains")
      .def(py::init(&make_gains))
      .def("after", &gains_after);
}

}  // namespace verbeam::python

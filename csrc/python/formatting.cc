#include <pybind11/stl.h>

#include "base/error.h"
#include "python/bindings.h"
#include "text/formatting/tags.h"

namespace verbeam::python {
namespace {

using namespace formatting;
using Strings = std::vector<std::string>;

std::string render_labels(const Strings& words, const Strings& labels, const Strings& classes) {
  if (labels.size() != words.size() || classes.size() != words.size()) {
    reject(words.size(), " words have ", labels.size(), " tags and ", classes.size(), " classes");
  }
  std::vector<Tag> tags;
  for (const std::string& label : labels) tags.push_back(Tag::parse(label));
  std::vector<TaggedWord> tagged;
  uint32_t run = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    run += i > 0 && classes[i] != classes[i - 1];
    tagged.push_back({words[i], &tags[i], run});
  }
  std::vector<WrittenToken> tokens;
  render(tagged, tokens);
  return join(tokens);
}

}  // namespace

void bind_formatting(py::module_& module) { module.def("render_tags", &render_labels); }

}  // namespace verbeam::python

#include "python/settings.h"

#include "search/setting_specs.h"

namespace verbeam::python {
namespace {

py::type type_of(const SettingSpec& spec) {
  if (spec.kind == SettingSpec::kFlag) return py::type::of(py::bool_());
  if (spec.kind == SettingSpec::kCount) return py::type::of(py::int_());
  return py::type::of(py::float_());
}

}  // namespace

void bind_settings(py::module_& module) {
  py::class_<SettingSpec>(module, "SettingSpec")
      .def_readonly("name", &SettingSpec::name)
      .def_property_readonly("kind", &type_of)
      .def_readonly("steers_search", &SettingSpec::steers_search);
  py::list specs;
  for (const SettingSpec& spec : kSettingSpecs) specs.append(spec);
  module.attr("SETTINGS") = py::tuple(specs);
}

}  // namespace verbeam::python

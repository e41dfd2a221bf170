#pragma once

#include <memory>
#include <string>

#include "lm/language_model.h"

namespace verbeam::capi {

// The file or folder of an embedded model. If it is absent, the rejection suggests naming
// `instead`.
std::string embedded_path(const std::string& name, const char* instead);

// `path` may be "en", and is then replaced by the file's.
std::shared_ptr<const LanguageModel> load_lm(std::string& path);

}  // namespace verbeam::capi

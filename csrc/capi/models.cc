#include "capi/models.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/unicode.h"

namespace verbeam::capi {
namespace {

// Found as the library loads: its name may be relative to a folder that the program then leaves.
const char* const kLibraryPath = [] {
  Dl_info library{};
  return dladdr(&kLibraryPath, &library) ? realpath(library.dli_fname, nullptr) : nullptr;
}();

}  // namespace

// Where a CMake install has it, or where the Python package does.
std::string embedded_path(const std::string& name, const char* instead) {
  if (!kLibraryPath) reject("there is no \"en\": the library cannot tell where it is installed");
  std::string folder = kLibraryPath;
  folder.resize(folder.rfind('/') + 1);
  const std::string installed = folder + "verbeam/" + name;
  for (const std::string& path : {installed, folder + "../models/" + name}) {
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  reject("there is no \"en\": the library was installed without ", installed, "; name ", instead);
}

std::shared_ptr<const LanguageModel> load_lm(std::string& path) {
  if (path == "en") path = embedded_path("lm-en.packed", "a language model file");
  try {
    return LanguageModel::load(path);
  } catch (const std::invalid_argument&) {
    if (const std::string name = unicode::lower(path);
        name.ends_with(".gz") || name.ends_with(".xz")) {
      reject(path,
             ": only the Python API unpacks gzip and xz; unpack the file, or convert it with ",
             "`verbeam lm compile`");
    }
    throw;
  }
}

}  // namespace verbeam::capi

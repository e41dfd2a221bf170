#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string_view>

namespace verbeam::testing {

// For the readers that take a path.
struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directory(path); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  void write(const char* name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("verbeam-fuzz-" + std::to_string(getpid()));
};

}  // namespace verbeam::testing

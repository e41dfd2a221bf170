#pragma once

#include <memory>
#include <string>

#include "text/format/assembly.h"

struct verbeam_formatter {
  std::shared_ptr<const verbeam::formatting::Formatter> core;
  int threads;
  std::string warnings;
};

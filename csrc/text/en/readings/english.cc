#include "text/en/readings/english.h"

namespace verbeam::text {

const Normalizer& english() {
  // CMake writes each file of tables/ here as a string.
  static const auto* normalizer = new Normalizer(std::vector<std::string>{
#include "english_tables.inc"
  });
  return *normalizer;
}

}  // namespace verbeam::text

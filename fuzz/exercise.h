#pragma once

#include <cassert>
#include <string_view>

#include "base/byte_streams.h"
#include "base/transcript.h"

#ifdef NDEBUG
#error "the fuzz targets check their results with assert"
#endif

namespace verbeam::testing {

inline std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// As a pipe or a decompressor gives them.
ByteSource in_pieces(std::string_view bytes);

void check_transcript(const Transcript& found, size_t frames);

// Loads a model and uses it in every way. A rejection is a fine outcome, and returns false.
bool exercise_model_file(std::string_view bytes);

}  // namespace verbeam::testing

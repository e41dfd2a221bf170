#pragma once

#include "search/beam.h"
#include "search/writer.h"

namespace verbeam {

// Ends the utterance and writes up to `count` different texts from the beam's root on, best first.
std::vector<Transcript> finish(const Setup& setup, const Beam& beam, size_t count);

}  // namespace verbeam

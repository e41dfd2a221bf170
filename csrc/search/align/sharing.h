#pragma once

#include <span>

#include "search/align/placement.h"

// Parts speech among the units that it stands for together.
namespace verbeam::align {

// Gives "$5" its "five", and "million" its "million dollars".
void share_reading(const GraphSources& sources, Graph::Span units, std::span<const Peak> peaks,
                   std::span<Place> places);

// Gives the speech between their neighbours to numbers that are said in some other way, to words
// that the tokens cannot spell, and to words that were misheard as something like them.
void share_leftovers(const Manuscript& script, const Speech& speech, std::span<Place> places);

}  // namespace verbeam::align

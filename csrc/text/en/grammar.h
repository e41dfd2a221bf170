#pragma once

#include "text/grammar/grammar.h"

namespace verbeam::formatting {

const Grammar& english_grammar();

}  // namespace verbeam::formatting

#include "text/en/grammar.h"

namespace verbeam::formatting {

const Grammar& english_grammar() {
  static const Grammar grammar;
  return grammar;
}

}  // namespace verbeam::formatting

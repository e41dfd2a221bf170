// Spoken words, for the number grammar. A comma, hyphen or full stop after a word is its break.
#include "text/grammar/grammar.h"

#include <algorithm>

#include "base/utf8.h"
#include "fuzz/exercise.h"
#include "text/format/passage.h"
#include "text/grammar/conventions.h"
#include "text/grammar/fragments.h"
#include "text/language.h"

namespace verbeam::testing {
namespace {

using namespace formatting;

void check_candidates(std::span<const Candidate> candidates, std::span<const HeardWord> words,
                      const Grammar& grammar) {
  assert(std::ranges::is_sorted(candidates, {}, &Candidate::first));
  for (const Candidate& candidate : candidates) {
    assert(candidate.first < candidate.last && candidate.last <= words.size());
    assert(std::isfinite(candidate.cost));
    assert(!candidate.text.empty() && utf8::is_valid(candidate.text));
    const size_t size = candidate.last - candidate.first;
    const std::vector<size_t> cuts = cut_text(candidate, words, grammar);
    assert(cuts.size() == size + 1 && std::ranges::is_sorted(cuts));
    assert(cuts.front() == 0 && cuts.back() == candidate.text.size());
    const std::vector<std::string> tags = tags_of(candidate, words, grammar);
    assert(tags.size() == size && std::ranges::all_of(tags, utf8::is_valid));
    candidate.numbers();
  }
}

// Some that do not overlap, as a tagger would choose.
std::vector<Candidate> some_of(std::span<const Candidate> candidates, size_t step) {
  std::vector<Candidate> chosen;
  for (size_t at = 0; at < candidates.size(); at += step) {
    if (chosen.empty() || chosen.back().last <= candidates[at].first) {
      chosen.push_back(candidates[at]);
    }
  }
  return chosen;
}

void exercise_grammar(std::string_view text) {
  const text::Language& language = *text::find_language("en");
  const Grammar& grammar = language.grammar();
  Passage passage(text, {}, 0, &grammar);
  passage.split_hyphens();
  const std::vector<HeardWord> words = as_heard(passage.words);
  const std::vector<Gap> gaps = grammar.gaps(words);
  assert(gaps.size() == words.size() && grammar.private_numbers(words).size() == words.size());
  const std::vector<Candidate> candidates = grammar.candidates(words, gaps);
  for (const Candidate& candidate : candidates) {
    assert(candidate.last - candidate.first <= kLongestSpan);
  }
  check_candidates(candidates, words, grammar);

  std::vector<Candidate> chosen = some_of(candidates, 1 + text.size() % 3);
  language.conventions("en-GB").localize(chosen, words, 0);
  check_candidates(chosen, words, grammar);
  for (size_t at = 1; at < chosen.size(); ++at) assert(chosen[at - 1].last <= chosen[at].first);
}

}  // namespace
}  // namespace verbeam::testing

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = verbeam::testing::as_text(data, size);
  if (!verbeam::utf8::is_valid(text)) return -1;  // as Python's strings always are
  verbeam::testing::exercise_grammar(text);
  return 0;
}

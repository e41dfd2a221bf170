#include "text/format/candidate_writer.h"

#include <algorithm>

#include "base/interrupt.h"
#include "text/grammar/chooser.h"
#include "text/grammar/fragments.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kRunThatWasCut = 16;

bool keeps_its_case(Shape shape) { return shape == Shape::kMeasure || shape == Shape::kRange; }

}  // namespace

HeardPassage::HeardPassage(std::span<PassageWord> passage, const Grammar& grammar,
                           bool with_candidates)
    : words(as_heard(passage)) {
  gaps = grammar.gaps(words);
  for (size_t i = 0; i < passage.size(); ++i) passage[i].unbroken |= gaps[i].unbroken;
  if (!with_candidates) return;
  candidates = grammar.candidates(words, gaps);
  size_t settled = std::ranges::count(passage, true, &PassageWord::frozen);
  // A stream has cut a run that is too long to write, and its rest stays in words too.
  const auto in_run = [&](const PassageWord& word) { return grammar.is_number_word(word.key); };
  if (settled >= kRunThatWasCut &&
      std::ranges::all_of(passage.subspan(settled - kRunThatWasCut, kRunThatWasCut), in_run)) {
    while (settled < passage.size() && in_run(passage[settled])) ++settled;
  }
  std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.first < settled; });
}

Rewriting CandidateWriter::in_tokens(const Candidate& candidate, std::span<const PassageWord> words,
                                     const HeardPassage& hearing, const WritingStyle& style) const {
  words = words.subspan(candidate.first, candidate.last - candidate.first);
  std::string text = candidate.text;
  if (!style.capitals && !keeps_its_case(candidate.shape) &&
      std::ranges::none_of(words, &PassageWord::has_capital)) {
    text = letters::lower(text);
  } else if (style.spellings && candidate.shape == Shape::kLetters) {
    text = style.spellings->listed(text);
  }
  const auto count = static_cast<uint32_t>(words.size());
  Rewriting rewriting{candidate.first, candidate.last, {}, candidate.kind};
  std::vector<WrittenToken>& tokens = rewriting.tokens;
  const std::vector<size_t> cuts = text.find(' ') == text.npos
                                       ? std::vector<size_t>()
                                       : cut_text(candidate, hearing.words, *grammar_);
  for (size_t begin = 0, end; begin < text.size(); begin = end + 1) {
    end = std::min(text.find(' ', begin), text.size());
    uint32_t first = 0;
    if (begin > 0) {
      // The word that has the token's first character.
      first = static_cast<uint32_t>(std::ranges::upper_bound(cuts, begin) - cuts.begin() - 1);
      if (first > tokens.back().first) {
        for (WrittenToken& earlier : tokens) earlier.last = std::min(earlier.last, first);
      }
    }
    tokens.push_back({text.substr(begin, end - begin), first, count, false});
  }
  return rewriting;
}

void CandidateWriter::fill_columns(const Candidate& candidate, const HeardPassage& hearing,
                                   std::span<ExplainedWord> columns) const {
  std::vector<Tag> tags;
  for (const std::string& name : tags_of(candidate, hearing.words, *grammar_))
    tags.push_back(Tag::parse(name));
  std::vector<TaggedWord> tagged;
  for (const Tag& tag : tags) {
    columns[tagged.size()].semiotic_class = names_of(candidate.shape).label;
    tagged.push_back({{}, &tag, 0});
  }
  std::vector<uint32_t> order;
  swap_order(tagged, order);
  explain(tagged, order, columns);
}

std::vector<Rewriting> CandidateWriter::write(std::span<PassageWord> words,
                                              const HeardPassage& hearing,
                                              const WritingStyle& style,
                                              std::span<ExplainedWord> columns) const {
  if (hearing.candidates.empty()) return {};
  Lattice lattice{hearing.words,
                  hearing.gaps,
                  hearing.candidates,
                  {},
                  {},
                  reluctance_by_word(words, style.state),
                  style.is_live};
  lattice.keep_costs.reserve(words.size());
  for (const PassageWord& word : words) {
    lattice.keep_costs.push_back(word.decision ? evidence_.against_keeping(*word.decision) : 0);
  }
  InterruptPacer pacer;
  lattice.costs.reserve(hearing.candidates.size());
  for (const Candidate& candidate : hearing.candidates) {
    pacer.count();
    lattice.costs.push_back(
        candidate.cost +
        (candidate.certain ? 0 : evidence_.against(candidate, words, hearing.words)));
  }
  std::vector<Rewriting> rewritings;
  const auto write_form = [&](const Candidate& form) {
    rewritings.push_back(in_tokens(form, words, hearing, style));
    if (!columns.empty())
      fill_columns(form, hearing, columns.subspan(form.first, form.last - form.first));
  };
  std::vector<Candidate> local_forms;
  for (const auto& [candidate, written] : choose(lattice, *grammar_)) {
    const size_t first = candidate->first, size = candidate->last - first;
    if (written) {
      style.locale ? local_forms.push_back(*candidate) : write_form(*candidate);
      continue;
    }
    for (size_t i = first; i < first + size; ++i) {
      if (lattice.reluctance[first] == 0) words[i].kind = candidate->kind;
      words[i].unbroken |= i + 1 < first + size || candidate->ambiguous;
    }
    // A mark would settle the doubt, and a second formatting would then write the number.
    for (size_t i = first; i-- > 0 && hearing.gaps[i].cost > 0 && !words[i].unbroken;)
      words[i].unbroken = true;
    for (size_t i = first + size - 1;
         i < words.size() && i < first + kLongestSpan && hearing.gaps[i].cost > 0; ++i)
      words[i].unbroken = true;
  }
  if (style.locale) {
    style.locale->localize(local_forms, hearing.words,
                           std::ranges::count(words, true, &PassageWord::frozen));
    std::ranges::for_each(local_forms, write_form);
  }
  return rewritings;
}

}  // namespace verbeam::formatting

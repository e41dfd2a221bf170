#include "search/finish.h"

#include <algorithm>
#include <unordered_set>

#include "search/moves.h"

namespace verbeam {
namespace {

struct Ending {
  Move move;
  const Hypothesis* from;
  uint64_t text;
};

bool better(const Ending& a, const Ending& b) {
  return wins_merge(a.move, *a.from, b.move, *b.from);
}

// Leaves one ending for each text, which with log_add has the mass of them all.
void merge_texts(const Rules& rules, std::vector<Ending>& endings) {
  std::ranges::sort(endings, [](const Ending& a, const Ending& b) {
    return a.text != b.text ? a.text < b.text : better(a, b);
  });
  size_t count = 0;
  for (size_t at = 0; at < endings.size();) {
    Ending best = endings[at];
    Mass mass = 0;
    for (; at < endings.size() && endings[at].text == best.text; ++at) {
      mass += mass_below(best.move.state.score - endings[at].move.state.score);
    }
    if (rules.log_add) best.move.state.score += log_of_mass(mass);
    endings[count++] = best;
  }
  endings.resize(count);
}

}  // namespace

std::vector<Transcript> finish(const Setup& setup, const Beam& beam, size_t count) {
  const Rules& rules = setup.rules;
  std::vector<Ending> endings;
  endings.reserve(beam.hypotheses.size());
  DirectLm lm;
  for (const Hypothesis& from : beam.hypotheses) {
    const auto keep = [&](const Move& move) {
      endings.push_back({move, &from, text_after(rules, from, move).whole});
    };
    const PastSteps past{beam.steps.data(), from};
    if (rules.boost.active()) {
      end_text<true>(rules, lm, past, from.state, keep);
    } else {
      end_text<false>(rules, lm, past, from.state, keep);
    }
  }
  if (rules.merging != Merging::kFuture) merge_texts(rules, endings);
  WordRivals rivals;
  for (const Ending& ending : endings) {
    if (ending.move.ends_word()) rivals.add(ending.move.entry, ending.move.state.score);
  }
  std::ranges::partial_sort(endings, count == 1 ? endings.begin() + 1 : endings.end(), better);

  std::vector<Transcript> transcripts;
  std::unordered_set<std::string> texts;  // several spellings can write one word
  thread_local std::vector<Step> path;
  int64_t most_refund = INT64_MAX;
  for (const auto& [move, from, text] : endings) {
    const Score gap = endings.front().move.state.score - move.state.score;
    if (transcripts.size() == count || (rules.closed && gap > to_score(kWidestMargin))) break;
    beam.trace(from->step, path);
    path.push_back(step_of(*from, move, beam.frames, rivals));
    Transcript transcript;
    const Extent extent = write_path(setup, path, path.size(), transcript);
    transcript.score = to_nats(beam.offset + move.state.score + extent.refund);
    // A text that leaves out more words than a better one is no rival, though it would score
    // higher.
    if (extent.refund <= most_refund && (count == 1 || texts.insert(transcript.text).second)) {
      most_refund = extent.refund;
      transcripts.push_back(std::move(transcript));
    }
  }
  return transcripts;
}

}  // namespace verbeam

#include "search/finish.h"

#include <algorithm>

#include "search/moves.h"

namespace verbeam {
namespace {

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

std::vector<Ending> endings_of(const Rules& rules, const Beam& beam, size_t count) {
  std::vector<Ending> endings;
  endings.reserve(beam.hypotheses.size());
  DirectLm lm;
  for (const Hypothesis& from : beam.hypotheses) {
    const auto keep = [&](const Move& move) {
      endings.push_back({move, &from, text_after(rules, from, move).whole, {}});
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
  count = std::min(count, endings.size());
  std::ranges::partial_sort(endings, endings.begin() + count, better);
  endings.resize(count);
  for (Ending& one : endings) one.step = step_of(*one.from, one.move, beam.frames, rivals);
  return endings;
}

bool Ranking::wants(int64_t score) const {
  if (transcripts_.empty()) return true;
  return !full() && !(setup_.rules.closed && best_ - score > to_score(kWidestMargin));
}

void Ranking::add(std::span<const Step> path, int64_t score) {
  if (transcripts_.empty()) best_ = score;
  Transcript transcript;
  const Extent extent = write_path(setup_, path, path.size(), transcript);
  transcript.score = to_nats(score + extent.refund);
  // A text that leaves out more words than a better one is no rival, though it would score higher.
  if (extent.refund > most_refund_) return;
  if (count_ > 1 && !texts_.insert(std::hash<std::string>{}(transcript.text)).second) return;
  most_refund_ = extent.refund;
  transcripts_.push_back(std::move(transcript));
}

std::vector<Transcript> finish(const Setup& setup, const Beam& beam, size_t count) {
  thread_local std::vector<Step> path;
  Ranking ranking(setup, count);
  for (const Ending& ending : endings_of(setup.rules, beam, count == 1 ? 1 : SIZE_MAX)) {
    const int64_t score = beam.offset + ending.move.state.score;
    if (!ranking.wants(score)) break;
    beam.trace(ending.from->step, path);
    path.push_back(ending.step);
    ranking.add(path, score);
  }
  return ranking.take();
}

}  // namespace verbeam

#include "search/final_words.h"

#include <algorithm>

#include "search/flush.h"
#include "search/moves.h"

namespace verbeam {
namespace {

// Ends the open word as it stands, without asking the LM.
Step provisional_end(const Rules& rules, const Hypothesis& best, uint32_t frame) {
  Move move{best.state, kEmptyEntry, kNoWord, 0, true};
  move.state.token = kNoToken;
  if (const NodeId node = best.state.node; node != kRoot) {
    const uint32_t entry = node == kOffTrie ? kNoValue : rules.lexicon.trie.nodes[node].value;
    move.entry = entry == kNoValue ? kUnknownEntry : entry;
    const WordId word = entry == kNoValue ? kUnknownWord : rules.lexicon.entry(entry).lm_word;
    if (rules.lm.order) move.log10 = usable_unigram(rules.lm, word);
  }
  return step_of(best, move, frame, WordRivals{});
}

}  // namespace

FinalWords::FinalWords(bool keep_history) : keep_history_(keep_history) {
  if (!keep_history_) return;
  // A sentence's worth, to spare the many small steps of growth.
  history_.text.reserve(128);
  history_.words.reserve(24);
  history_.tokens.reserve(128);
}

void FinalWords::warm() const {
  prefetch(history_.text.data() + history_.text.size());
  prefetch(history_.words.data() + history_.words.size());
  prefetch(history_.tokens.data() + history_.tokens.size());
}

void FinalWords::report(const Setup& setup, Beam& beam, bool flushed, Updates& out) {
  thread_local std::pair<std::vector<Step>, Transcript> scratch;
  auto& path = scratch.first;
  Transcript& written = scratch.second;
  Hypothesis best = beam.best();
  best.token_end = std::min(best.token_end, beam.frames);  // a duration may reach further
  beam.trace(best.step, path);
  size_t agreed = path.size() - 1;
  for (uint32_t step = best.step, common = beam.common_step(); step != common; --agreed) {
    step = path[agreed].parent;
  }
  const size_t last = path.size() - 1;
  path.push_back(provisional_end(setup.rules, best, beam.frames));

  written.text.clear();
  written.words.clear();
  written.tokens.clear();
  std::vector<Step> ended;
  if (flushed) ended = ended_path(std::span(path).first(last + 1));
  const Extent settled = write_path(setup, ended.empty() ? path : ended, agreed, written);
  // From the steps, since a closed vocabulary does not show a word until it is whole.
  const auto speech_end_before = [&](size_t step) {
    for (; step > 0; --step) {
      const uint32_t token = path[step - 1].token;
      if (token != kNoToken && setup.rules.lexicon.tokens[token].key.size)
        return path[step].previous_end;
    }
    return speech_end_;
  };
  const auto begin = static_cast<uint32_t>(out.words.words.size());
  append(setup, written, written.words.size(), 0, out.words);
  out.updates.push_back({begin, begin + static_cast<uint32_t>(settled.words),
                         static_cast<uint32_t>(out.words.words.size()),
                         beam.frames - speech_end_before(last + 1)});
  speech_end_ = speech_end_before(settled.step);

  if (keep_history_) append(setup, written, settled.words, settled.tokens, history_);
  if (setup.lexicon->blank_is_guess()) blank_check_.add(written.blank_check);
  beam.offset += settled.refund;
  beam.root = settled.step == last ? best.step : path[settled.step + 1].parent;
  beam.collect(setup.rules, kStepSlack);
}

Transcript FinalWords::finish(const Setup& setup, const Transcript& rest) {
  append(setup, rest, rest.words.size(), rest.tokens.size(), history_);
  history_.score = rest.score;
  return std::move(history_);
}

}  // namespace verbeam

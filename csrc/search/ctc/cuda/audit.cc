#include "search/ctc/cuda/audit.h"

#include <algorithm>
#include <bit>

#include "base/interrupt.h"
#include "base/stopwatch.h"
#include "emissions/fetch.h"
#include "search/ctc/decoder.h"
#include "search/finish.h"

namespace verbeam::cuda {
namespace {

Trust::InputType type_of(const Task& task, Goal goal) {
  const Emissions& emissions = *task.emissions;
  const Rules& rules = task.setup->rules;
  const auto numbers = [](auto... values) {
    return Trust::InputType{static_cast<uint32_t>(values)...};
  };
  const auto with_layout = [&](auto... values) {
    return numbers(emissions.dtype, emissions.tokens,
                   emissions.token_stride == size_of(emissions.dtype), goal, values...);
  };
  if (goal == Goal::kSurvivors) return with_layout();
  return with_layout(rules.lm.order ? 1 + rules.lm_scores_tokens : 0, rules.boost.active(),
                     rules.closed, rules.log_add, rules.merging, std::bit_width(rules.beam_size),
                     task.beam != nullptr);
}

// Changes of the best token. Silence and dummy input have none, and so prove nothing.
size_t tokens_in(const PrunedView& pruned) {
  size_t changes = 0;
  for (size_t frame = 1, before = 0; frame < pruned.frames; before = pruned.ends[frame++ - 1]) {
    changes += pruned.survivors[pruned.ends[frame - 1]].token != pruned.survivors[before].token;
  }
  return changes;
}

bool same(const PrunedView& host, const Outcome& outcome) {
  const size_t count = host.frames ? host.ends[host.frames - 1] : 0;
  if (outcome.count() != count) return false;
  const PrunedView device = outcome.pruned();
  const auto equal = [](Survivor a, Survivor b) {
    return a.score == b.score && a.token == b.token;
  };
  return device.best_total == host.best_total &&
         std::equal(host.ends, host.ends + host.frames, device.ends) &&
         std::equal(host.survivors, host.survivors + count, device.survivors, equal);
}

// Whether the writer can follow these without leaving its tables.
bool is_readable(const Step& step, const Rules& rules) {
  const LexiconView& lexicon = rules.lexicon;
  const size_t entries = lexicon.entries ? lexicon.entry_count : rules.lm.word_count;
  return (step.token < lexicon.token_count || step.token == kNoToken) &&
         (step.entry < entries || step.entry >= kEmptyEntry);
}

bool is_readable(const Beam& beam, size_t first_new_step, const Rules& rules) {
  for (size_t at = first_new_step; at < beam.steps.size(); ++at) {
    if (beam.steps[at].parent >= at || !is_readable(beam.steps[at], rules)) return false;
  }
  return std::ranges::all_of(beam.hypotheses, [&](const Hypothesis& hypothesis) {
    const NodeId node = hypothesis.state.node;
    return hypothesis.step < beam.steps.size() &&
           (node < rules.lexicon.trie.size || node == kOffTrie);
  });
}

bool same_search(const Task& task, Goal goal, const PrunedView& pruned, const Outcome& outcome) {
  const Setup& setup = *task.setup;
  Beam device;
  device.start(setup.rules);
  if (task.beam) device = *task.beam;
  Beam host = device;
  task.decoder->search(setup.rules, pruned, host);
  if (goal == Goal::kBestPath) {
    const auto readable = [&](const Step& step) { return is_readable(step, setup.rules); };
    if (outcome.count() < 2 || !std::ranges::all_of(outcome.path(), readable)) return false;
    Transcript written;
    outcome.write(setup, written);
    return written == finish(setup, host, 1).front();
  }
  const size_t first_new_step = device.steps.size(), texts = host.hypotheses.size();
  outcome.advance(device);
  return is_readable(device, first_new_step, setup.rules) && !device.hypotheses.empty() &&
         finish(setup, device, texts) == finish(setup, host, texts);
}

}  // namespace

std::string mismatch_in(const std::string& what) {
  return "CUDA cannot be used: the GPU's kernels differ from the host in " + what;
}

Audit::Audit(const Batch& batch) : batch_(batch), is_due_(batch.tasks.size()) {
  Trust::InputType last{};
  for (size_t task = 0; task < is_due_.size(); ++task) {
    const Trust::InputType type = type_of(batch.tasks[task], batch.goal);
    is_due_[task] = task && type == last ? is_due_[task - 1] : !batch.device.trust.is_proven(type);
    last = type;
  }
}

void Audit::check(size_t number, const Outcome& outcome) {
  if (!is_due_[number]) return;
  const Stopwatch watch;
  const Task& task = batch_.tasks[number];
  PrunedView pruned;
  try {
    pruned = pruner_.prune(fetch(batch_.device, *task.emissions, storage_),
                           task.setup->rules.prune_rule());
  } catch (const std::invalid_argument&) {
    throw Unusable(mismatch_in("which emissions they refuse"));
  }
  if (batch_.goal == Goal::kSurvivors) {
    if (!same(pruned, outcome)) throw Unusable(mismatch_in("pruning"));
  } else if (!same_search(task, batch_.goal, pruned, outcome)) {
    throw Unusable(mismatch_in("the search"));
  }
  agreed_tokens_[type_of(task, batch_.goal)] += tokens_in(pruned);
  ++counts.audited;
  if (batch_.audit_seconds) *batch_.audit_seconds += watch.seconds();
  check_interrupt();
}

void Audit::close() const {
  for (const auto& [type, tokens] : agreed_tokens_) batch_.device.trust.credit(type, tokens);
}

}  // namespace verbeam::cuda

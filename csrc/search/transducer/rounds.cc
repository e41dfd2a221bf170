#include "search/transducer/rounds.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/for_item.h"
#include "base/interrupt.h"
#include "base/thread_pool.h"
#include "emissions/probabilities.h"

namespace verbeam::transducer {
namespace {

// More would save little, and each holds its frames.
constexpr size_t kMostSearches = 32;
// Of one call, so that the logits of a huge beam need not be held at once.
constexpr size_t kMostRows = 256;

void check_shape(const Task& task, const Task& first) {
  const Emissions& encoded = task.encoded;
  if (encoded.device != kHost) reject("a transducer's frames must be in the host's memory");
  if (encoded.tokens == 0) reject("the frames have a width of 0");
  if (encoded.tokens != first.encoded.tokens) {
    reject("the frames have a width of ", encoded.tokens, ", but the first item's have ",
           first.encoded.tokens);
  }
  if (task.search->beam().frames + encoded.frames > kMaxFrames) {
    reject("an utterance or a stream holds at most ", kMaxFrames, " frames");
  }
}

Matrix finite_frames(const Emissions& encoded) {
  Matrix frames = as_matrix(encoded);
  for (size_t frame = 0; frame < frames.rows; ++frame) {
    for (const float value : frames[frame]) {
      if (std::isfinite(value)) continue;
      reject("frame ", frame, " of the encoder's output holds ", std::isnan(value) ? "NaN" : "inf");
    }
  }
  return frames;
}

void check_not_probabilities(std::span<const float> logits) {
  // Fewer logits may sum to 1 by chance.
  constexpr size_t kFewest = 20;
  const Emissions row{reinterpret_cast<const char*>(logits.data()), 1, logits.size(), 0,
                      sizeof(float)};
  if (logits.size() >= kFewest && holds_probabilities(row)) {
    reject("the model's join gave probabilities; it must give their logarithms or the logits");
  }
}

// The first of equals, as a greedy search has it.
uint32_t likeliest(std::span<const float> logits, uint32_t frame) {
  uint32_t first = 0;
  float best = -INFINITY;
  for (uint32_t at = 0; at < logits.size(); ++at) {
    if (logits[at] <= best) continue;
    if (std::isnan(logits[at])) reject("the model's join gave NaN at frame ", frame);
    best = logits[first = at];
  }
  if (std::abs(best) > kLargestEmission) {
    reject("the model's join gave a best logit of ", best, " at frame ", frame);
  }
  return first;
}

void prune(std::span<const float> logits, uint32_t first, PruneRule rule, Choices& choices) {
  // Tokens further down add next to nothing to the sum of probabilities.
  constexpr float kSummedMargin = 15;
  const float best = logits[first], floor = rule.floor(best);
  const float lowest = std::min(floor, best - kSummedMargin);
  std::vector<Survivor>& kept = choices.tokens;
  kept.clear();
  float mass = 0;
  for (uint32_t at = 0; at < logits.size(); ++at) {
    if (logits[at] < lowest) continue;
    mass += std::exp(logits[at] - best);
    if (logits[at] < floor) continue;
    Survivor& added = kept.emplace_back(survivor_of(at, logits[at], best));
    // Rounding must not put another before it.
    if (at != first) added.score = std::min(added.score, -1);
  }
  choices.likeliest = to_score(-std::log(mass));
  const size_t count = std::min<size_t>(kept.size(), rule.max_tokens);
  std::ranges::partial_sort(kept, kept.begin() + count, ranks_before);
  kept.resize(count);
}

// One thread's searches, and its work space.
class Rounds {
 public:
  Rounds(const Model& model, bool names_items) : model_(model), names_items_(names_items) {}

  size_t size() const { return active_.size(); }

  void add(size_t item, const Task& task) {
    Search& search = *task.search;
    Active active{item, &search, task.last, search.beam().frames};
    as_item(item, [&] { active.frames = model_.project(finite_frames(task.encoded)); });
    search.beam().frames += static_cast<uint32_t>(task.encoded.frames);
    active_.push_back(std::move(active));
    drop_done();
  }

  void take_one() {
    check_interrupt();
    unknown_.clear();
    joins_.clear();
    for (Active& active : active_) {
      const auto due = active.search->due(unknown_);
      for (const Prediction* prediction : due) joins_.push_back({&active, prediction});
      active.joins = due.size();
    }
    for (size_t at = 0; at < unknown_.size(); at += kMostRows) {
      predict(std::span(unknown_).subspan(at, std::min(kMostRows, unknown_.size() - at)));
    }
    if (choices_.size() < joins_.size()) choices_.resize(joins_.size());
    for (size_t at = 0; at < joins_.size(); at += kMostRows) {
      join(at, std::min(kMostRows, joins_.size() - at));
    }
    size_t first = 0;
    for (Active& active : active_) {
      active.search->take(std::span(choices_).subspan(first, active.joins));
      first += active.joins;
    }
    drop_done();
  }

 private:
  struct Active {
    size_t item;
    Search* search;
    bool last;
    uint32_t first_frame;  // of `frames`, from the start of the stream
    Matrix frames = {};
    size_t joins = 0;
  };
  struct Join {
    const Active* active;
    const Prediction* prediction;
  };

  void drop_done() {
    std::erase_if(active_, [](const Active& active) {
      const bool done = active.search->frame() >= active.search->beam().frames;
      if (done && active.last) active.search->end();
      return done;
    });
  }

  template <class Work>
  void as_item(size_t item, Work work) const {
    names_items_ ? for_item(item, work) : work();
  }

  void predict(std::span<Prediction* const> predictions) {
    check_interrupt();
    tokens_.clear();
    states_.resize(predictions.size(), model_.facts.state_size);
    next_.resize(states_.rows, states_.width);
    for (const Prediction* prediction : predictions) {
      const std::span<float> state = states_[tokens_.size()];
      if (prediction->before) {
        std::ranges::copy(prediction->before->state, state.begin());
      } else {
        std::ranges::fill(state, 0.0f);
      }
      tokens_.push_back(prediction->token);
    }
    model_.predict(tokens_, states_, next_);
    for (size_t row = 0; row < predictions.size(); ++row) {
      const std::span<const float> state = next_[row];
      if (std::ranges::count_if(state, [](float value) { return std::isnan(value); })) {
        reject("the model's predict gave NaN for token ", tokens_[row]);
      }
      predictions[row]->state.assign(state.begin(), state.end());
      predictions[row]->before.reset();
    }
  }

  void join(size_t first, size_t count) {
    check_interrupt();
    const Active& any = *joins_[first].active;
    frames_.resize(count, any.frames.width);
    states_.resize(count, model_.facts.state_size);
    logits_.resize(count,
                   any.search->plan().rules.lexicon.token_count + model_.facts.durations.size());
    for (size_t row = 0; row < count; ++row) {
      const auto [active, prediction] = joins_[first + row];
      const size_t frame = active->search->frame() - active->first_frame;
      std::ranges::copy(active->frames[frame], frames_[row].begin());
      std::ranges::copy(prediction->state, states_[row].begin());
    }
    model_.join(frames_, states_, logits_);
    for (size_t row = 0; row < count; ++row) {
      const Active& active = *joins_[first + row].active;
      as_item(active.item, [&] { choose(*active.search, logits_[row], choices_[first + row]); });
    }
  }

  void choose(const Search& search, std::span<const float> logits, Choices& choices) const {
    const std::vector<int64_t>& durations = model_.facts.durations;
    const std::span<const float> tokens = logits.first(logits.size() - durations.size());
    check_not_probabilities(tokens);
    prune(tokens, likeliest(tokens, search.frame()), search.prune_rule(), choices);
    choices.duration = 0;
    if (durations.empty()) return;
    const uint32_t index = likeliest(logits.last(durations.size()), search.frame());
    choices.duration = static_cast<uint32_t>(durations[index]);
  }

  const Model& model_;
  const bool names_items_;
  std::vector<Active> active_;
  std::vector<Prediction*> unknown_;
  std::vector<Join> joins_;
  std::vector<Choices> choices_;  // one for each join
  std::vector<uint32_t> tokens_;
  Matrix frames_, states_, next_, logits_;
};

}  // namespace

void run_rounds(const Model& model, std::span<const Task> tasks, int threads, bool names_items) {
  for (size_t item = 0; item < tasks.size(); ++item) {
    const auto check = [&] { check_shape(tasks[item], tasks.front()); };
    names_items ? for_item(item, check) : check();
  }
  if (tasks.empty()) return;
  const size_t workers = model.is_thread_safe() ? std::min<size_t>(threads, tasks.size()) : 1;
  const size_t share = std::min((tasks.size() + workers - 1) / workers, kMostSearches);
  std::atomic<size_t> next{0};
  parallel_for(workers, static_cast<int>(workers), [&](size_t) {
    Rounds rounds(model, names_items);
    try {
      for (;;) {
        for (size_t item; rounds.size() < share && (item = next++) < tasks.size();) {
          rounds.add(item, tasks[item]);
        }
        if (rounds.size() == 0) return;
        rounds.take_one();
      }
    } catch (...) {
      next = tasks.size();  // the other threads need start no more
      throw;
    }
  });
}

}  // namespace verbeam::transducer

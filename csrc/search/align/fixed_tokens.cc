// Exact Viterbi. The pass forward keeps one row in many and no decisions, so it is a plain vector
// loop. The pass back works out again the narrow cone of states from which its path can have come.

#include "search/align/fixed_tokens.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"

namespace verbeam::align {
namespace {

// A row has the scores of target i and of the blank after it at index i + 1. The first blank is
// at index 0.
template <class Value>
struct Row {
  Value *token, *blank;
};

template <class Value>
class Trellis {
 public:
  static constexpr Value kNever = -INFINITY;

  Trellis(const Value* values, size_t columns, std::span<const int64_t> targets, int64_t blank)
      : values_(values),
        columns_(columns),
        labels_(targets.size() + 1, blank),
        leaps_(targets.size() + 1, kNever),
        emitted_(targets.size() + 1) {
    std::ranges::copy(targets, labels_.begin() + 1);
    for (size_t at = 1; at < targets.size(); ++at) {
      if (targets[at] != targets[at - 1]) leaps_[at + 1] = 0;
    }
  }

  void find(std::span<int64_t> path) {
    const size_t frames = path.size(), width = labels_.size();
    const size_t period = std::max<size_t>(kShortestPeriod, std::sqrt(frames));
    const size_t saved_rows = (frames + period - 1) / period;
    std::vector<Value> wide(2 * width * (saved_rows + 2), kNever);
    const auto wide_row = [&](size_t row) {
      return Row<Value>{&wide[2 * width * row], &wide[2 * width * row + width]};
    };
    Row<Value> row = wide_row(0);
    row.blank[0] = 0;
    InterruptPacer pacer;
    for (size_t frame = 0; frame < frames; ++frame) {
      pacer.count(width / 4);
      const bool saved = (frame + 1) % period == 0 && frame + 1 < frames;
      const Row<Value> next = wide_row(saved ? (frame + 1) / period : saved_rows + frame % 2);
      // Other states cannot be reached yet, or cannot reach the end.
      const size_t first = width - std::min(width, frames - frame);
      if (columns_ > kShortRow && frame + kFramesAhead < frames) {
        fetch(frame + kFramesAhead, first, std::min(width, frame + kFramesAhead + 2));
      }
      step(frame, 0, first, std::min(width, frame + 2), row, next);
      row = next;
    }

    size_t index = width - 1;
    bool in_blank = row.blank[index] > row.token[index];
    if (!(std::max(row.blank[index], row.token[index]) > kNever)) {
      reject("every path through the targets has a score of -inf or NaN");
    }
    const size_t cone = period + 1;
    std::vector<Value> narrow(2 * cone * period);
    const auto narrow_row = [&](size_t at) {
      return Row<Value>{&narrow[2 * cone * at], &narrow[2 * cone * at + cone]};
    };
    for (size_t part = saved_rows; part-- > 0;) {
      const size_t begin = part * period, count = std::min(period, frames - begin);
      const size_t offset = index - std::min(index, count), end = index + 1 - offset;
      std::copy_n(wide_row(part).token + offset, end, narrow_row(0).token);
      std::copy_n(wide_row(part).blank + offset, end, narrow_row(0).blank);
      for (size_t at = 1; at < count; ++at) {
        step(begin + at - 1, offset, offset ? at : 0, end, narrow_row(at - 1), narrow_row(at));
      }
      for (size_t at = count; at-- > 0;) {
        path[begin + at] = labels_[in_blank ? 0 : index];
        step_back(narrow_row(at), offset, index, in_blank);
      }
    }
  }

 private:
  static constexpr size_t kShortestPeriod = 16;
  static constexpr size_t kShortRow = 128, kFramesAhead = 3;

  // The processor cannot foresee the few scattered values that a long row gives.
  void fetch(size_t frame, size_t first, size_t end) const {
    const Value* values = values_ + frame * columns_;
    __builtin_prefetch(values + labels_[0]);
    for (size_t at = first; at < end; ++at) __builtin_prefetch(values + labels_[at]);
  }

  // States [first, end) of rows that start at the state `offset`.
  void step(size_t frame, size_t offset, size_t first, size_t end, Row<Value> from, Row<Value> to) {
    const Value* values = values_ + frame * columns_;
    const Value blank = values[labels_[0]];
    if (first == 0) {
      to.token[0] = kNever;
      to.blank[0] = from.blank[0] + blank;
      first = 1;
    }
    for (size_t at = first; at < end; ++at) emitted_[at] = values[labels_[offset + at]];
    advance(from.token, from.blank, &leaps_[offset], emitted_.data(), blank, first, end, to.token,
            to.blank);
  }

  static void advance(const Value* __restrict token, const Value* __restrict blank,
                      const Value* __restrict leaps, const Value* __restrict emitted,
                      Value emitted_blank, size_t first, size_t end, Value* __restrict next_token,
                      Value* __restrict next_blank) {
    const auto larger = [](Value a, Value b) { return a > b ? a : b; };
    for (size_t at = first; at < end; ++at) {
      next_token[at] =
          larger(larger(token[at - 1] + leaps[at], blank[at - 1]), token[at]) + emitted[at];
      next_blank[at] = larger(token[at], blank[at]) + emitted_blank;
    }
  }

  // Of equal scores, the path takes the nearest state.
  void step_back(Row<Value> before, size_t offset, size_t& index, bool& in_blank) const {
    const size_t at = index - offset;
    if (in_blank) {
      in_blank = !(before.token[at] > before.blank[at]);
      return;
    }
    const Value leap = before.token[at - 1] + leaps_[index];
    if (!(std::max(leap, before.blank[at - 1]) > before.token[at])) return;
    in_blank = !(leap > before.blank[at - 1]);
    --index;
  }

  const Value* values_;
  size_t columns_;
  std::vector<uint32_t> labels_;  // the blank, and then the targets
  std::vector<Value> leaps_;      // what it costs to come from the target before, past the blank
  std::vector<Value> emitted_;
};

}  // namespace

template <class Value>
void align_fixed_tokens(const Value* values, size_t columns, std::span<const int64_t> targets,
                        int64_t blank, std::span<int64_t> path) {
  if (static_cast<uint64_t>(blank) >= columns) {
    reject("the blank is ", blank, ", but there are ", columns, " columns");
  }
  size_t needed = targets.size();
  for (size_t at = 0; at < targets.size(); ++at) {
    if (targets[at] == blank) reject("target ", at, " is the blank, ", blank);
    if (static_cast<uint64_t>(targets[at]) >= columns) {
      reject("target ", at, " is ", targets[at], ", but there are ", columns, " columns");
    }
    needed += at > 0 && targets[at] == targets[at - 1];
  }
  if (needed > path.size()) {
    throw std::runtime_error(concatenate("targets length is too long for CTC: the ", targets.size(),
                                         " targets need ", needed, " frames, and there are ",
                                         path.size()));
  }
  if (!path.empty()) Trellis<Value>(values, columns, targets, blank).find(path);
}

template void align_fixed_tokens(const float*, size_t, std::span<const int64_t>, int64_t,
                                 std::span<int64_t>);
template void align_fixed_tokens(const double*, size_t, std::span<const int64_t>, int64_t,
                                 std::span<int64_t>);

}  // namespace verbeam::align

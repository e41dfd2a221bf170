#include "text/grammar/chooser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace verbeam::formatting {
namespace {

// A rival within this many nats of the best path puts it in doubt. In live text the margin is
// wider, since the words that are yet to come might have turned it.
constexpr float kDoubt = 1.5f, kDoubtWhenLive = 3;
// A number left in words is written like its fellows unless that costs more than this.
constexpr float kLikeness = 4, kLikenessWhenJoined = 12;
constexpr size_t kFellowsWithin = 24;

// What stands just before a place in the text.
enum Side { kKept, kWritten };
using Costs = std::array<double, 2>;

class Chooser {
 public:
  Chooser(const Lattice& lattice, const Grammar& grammar)
      : lattice_(lattice),
        grammar_(grammar),
        all_(lattice.candidates),
        size_(lattice.words.size()) {
    go_forward();
    go_backward();
  }

  std::vector<Choice> choose() {
    follow_best_path();
    drop_narrow_wins();
    settle_doubts();
    keep_whole_runs();
    write_fellows();
    return std::move(chosen_);
  }

 private:
  size_t index_of(const Candidate& candidate) const { return &candidate - all_.data(); }
  double cost_of(const Candidate& candidate) const { return lattice_.costs[index_of(candidate)]; }

  // Of going on from `side` at the word `at`, by keeping it or by starting a written form.
  double keeping(size_t at, int side) const {
    return lattice_.keep_costs[at] + (at && side == kWritten ? lattice_.gaps[at - 1].cost : 0);
  }
  double starting(size_t at, int side) const {
    if (at == 0) return 0;
    const Gap& gap = lattice_.gaps[at - 1];
    return gap.tied && side == kKept ? INFINITY : gap.cost;
  }
  double before(size_t at) const {
    return std::min(forward_[at][kKept] + starting(at, kKept),
                    forward_[at][kWritten] + starting(at, kWritten));
  }
  double onward(const Candidate& candidate) const {
    return cost_of(candidate) + backward_[candidate.last][kWritten];
  }
  // How much worse than the best path is the best one with this candidate.
  double regret(const Candidate& candidate) const {
    return before(candidate.first) + onward(candidate) - backward_[0][kKept];
  }

  void go_forward() {
    forward_.assign(size_ + 1, {INFINITY, INFINITY});
    forward_[0][kKept] = 0;
    auto next = all_.begin();
    for (size_t at = 0; at < size_; ++at) {
      forward_[at + 1][kKept] = std::min(forward_[at][kKept] + keeping(at, kKept),
                                         forward_[at][kWritten] + keeping(at, kWritten));
      for (; next != all_.end() && next->first == at; ++next) {
        double& best = forward_[next->last][kWritten];
        best = std::min(best, before(at) + cost_of(*next));
      }
    }
  }

  void go_backward() {
    backward_.assign(size_ + 1, {0, 0});
    best_from_.assign(size_, nullptr);
    auto next = all_.rbegin();
    for (size_t at = size_; at-- > 0;) {
      double written = INFINITY;
      for (; next != all_.rend() && next->first == at; ++next) {
        if (onward(*next) <= written) written = onward(*next), best_from_[at] = &*next;
      }
      for (const int side : {kKept, kWritten}) {
        backward_[at][side] =
            std::min(keeping(at, side) + backward_[at + 1][kKept], starting(at, side) + written);
      }
    }
  }

  void follow_best_path() {
    int side = kKept;
    for (size_t at = 0; at < size_;) {
      if (backward_[at][side] < keeping(at, side) + backward_[at + 1][kKept]) {
        chosen_.push_back({best_from_[at]});
        at = best_from_[at]->last, side = kWritten;
      } else {
        ++at, side = kKept;
      }
    }
  }

  std::span<Choice> chosen_over(size_t first, size_t last) {
    const auto begin = std::ranges::partition_point(
        chosen_, [&](const Choice& choice) { return choice.candidate->last <= first; });
    return {begin, std::find_if(begin, chosen_.end(), [&](const Choice& choice) {
              return choice.candidate->first >= last;
            })};
  }

  void drop_narrow_wins() {
    for (Choice& choice : chosen_) {
      const Candidate& chosen = *choice.candidate;
      float needed = chosen.certain ? 0 : lattice_.reluctance[chosen.first];
      // A comma may have been put between two numbers, and each then looks surer than it was.
      if (grammar_.is_number_word(key(chosen.first - size_t{1})) ||
          grammar_.is_number_word(key(chosen.last)))
        needed *= 5;
      const auto kept = lattice_.keep_costs.begin();
      choice.written =
          !chosen.ambiguous &&
          (needed == 0 ||
           std::reduce(kept + chosen.first, kept + chosen.last) - cost_of(chosen) >= needed);
    }
  }

  void settle_doubts() {
    const float doubt = lattice_.is_live ? kDoubtWhenLive : kDoubt;
    std::vector<Choice*> of_doubtful_unit;
    for (const Candidate& rival : all_) {
      if (regret(rival) >= doubt + lattice_.reluctance[rival.first]) continue;
      const std::span<Choice> crossed = chosen_over(rival.first, rival.last);
      if (crossed.empty() || crossed[0].candidate == &rival) continue;
      std::vector<std::string> stated;
      for (const Choice& choice : crossed) {
        std::ranges::move(choice.candidate->numbers(), std::back_inserter(stated));
      }
      const auto is_stated = [&](const std::string& number) {
        return std::ranges::count(stated, number) > 0;
      };
      const bool agrees = stated.empty() || std::ranges::all_of(rival.numbers(), is_stated);
      for (Choice& choice : crossed) {
        const std::string_view unit = choice.candidate->unit;
        if (choice.candidate->certain) continue;
        if (!agrees) choice.written = false;
        if (!unit.empty() && !rival.unit.empty() && unit != rival.unit) {
          of_doubtful_unit.push_back(&choice);
        }
      }
    }
    for (Choice* choice : of_doubtful_unit) leave_unit(*choice);
  }

  // "10 pounds" commits to neither "£10" nor "10 lb".
  void leave_unit(Choice& choice) const {
    const Candidate& chosen = *choice.candidate;
    if (chosen.unit.empty()) return;
    const auto starting_there = std::ranges::equal_range(all_, chosen.first, {}, &Candidate::first);
    for (const Candidate& other : starting_there) {
      const bool better =
          choice.candidate == &chosen || cost_of(other) < cost_of(*choice.candidate);
      if (other.unit.empty() && other.last < chosen.last && better &&
          other.numbers() == chosen.numbers()) {
        choice.candidate = &other;
      }
    }
    if (choice.candidate == &chosen) choice.written = false;
  }

  // Numbers that adjoin one in doubt stay in words with it.
  void keep_whole_runs() {
    const auto adjoin = [&](size_t left) {
      const size_t end = chosen_[left].candidate->last;
      return (chosen_[left + 1].candidate->first == end && lattice_.gaps[end - 1].cost > 0) ||
             are_joined(*chosen_[left].candidate, *chosen_[left + 1].candidate);
    };
    for (size_t i = 1; i < chosen_.size(); ++i) {
      if (!chosen_[i - 1].written && adjoin(i - 1)) chosen_[i].written = false;
    }
    for (size_t i = chosen_.size(); i-- > 1;) {
      if (!chosen_[i].written && adjoin(i - 1)) chosen_[i - 1].written = false;
    }
  }

  std::string_view key(size_t at) const { return at < size_ ? lattice_.words[at].key : ""; }

  // "eight to twelve"
  bool are_joined(const Candidate& left, const Candidate& right) const {
    // The word before says which words can join: "between six and twelve".
    const std::string_view before = key(left.first - size_t{1});
    return grammar_.joins_numbers(before,
                                  lattice_.words.subspan(left.last, right.first - left.last));
  }

  // "gate four ... gate twelve", "six cars ... twelve cars"
  bool are_alike(const Candidate& left, const Candidate& right) const {
    const auto shared = [&](size_t one, size_t other) {
      return key(one) == key(other) && !key(one).empty() && !grammar_.is_function_word(key(one));
    };
    return shared(left.last, right.last) || shared(left.first - size_t{1}, right.first - size_t{1});
  }

  void write_fellows() {
    std::vector<Choice> added;
    for (const Candidate& kept : all_) {
      const bool counts = kept.shape == Shape::kCardinal || kept.shape == Shape::kOrdinal;
      const bool alone = kept.last == kept.first + 1 && lattice_.gaps[kept.first].cost == 0 &&
                         starting(kept.first, kKept) == 0;
      if (!counts || !alone || regret(kept) >= kLikenessWhenJoined ||
          lattice_.reluctance[kept.first] > 0 || !chosen_over(kept.first, kept.last).empty()) {
        continue;
      }
      const auto is_fellow = [&](const Choice& choice) {
        const Candidate& other = *choice.candidate;
        const auto [left, right] =
            other.first < kept.first ? std::pair(&other, &kept) : std::pair(&kept, &other);
        const bool counts_too = other.shape == kept.shape || other.shape == Shape::kDecimal ||
                                other.shape == Shape::kMeasure || other.shape == Shape::kCompound;
        return choice.written && counts_too &&
               (are_joined(*left, *right) ||
                (regret(kept) < kLikeness && are_alike(*left, *right)));
      };
      const size_t from = kept.first - std::min<size_t>(kept.first, kFellowsWithin);
      if (std::ranges::any_of(chosen_over(from, kept.last + kFellowsWithin), is_fellow) &&
          (added.empty() || added.back().candidate->last <= kept.first)) {
        added.push_back({&kept});
      }
    }
    const auto middle = chosen_.insert(chosen_.end(), added.begin(), added.end());
    std::ranges::inplace_merge(chosen_, middle, {},
                               [](const Choice& choice) { return choice.candidate->first; });
  }

  const Lattice& lattice_;
  const Grammar& grammar_;
  std::span<const Candidate> all_;
  size_t size_;
  std::vector<Costs> forward_, backward_;
  std::vector<const Candidate*> best_from_;
  std::vector<Choice> chosen_;
};

}  // namespace

std::vector<Choice> choose(const Lattice& lattice, const Grammar& grammar) {
  return Chooser(lattice, grammar).choose();
}

}  // namespace verbeam::formatting

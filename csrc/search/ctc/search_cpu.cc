// Most hypotheses just take a frame's best token, so the beam changes in place. Each further move
// adds a hypothesis, and only then do they merge. The steps that this leaves unused are collected
// later. The numbered steps are those of expand.h.
#include "search/ctc/search_cpu.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <utility>

#include "scorer/shortcuts.h"
#include "search/ctc/expand.h"
#include "search/ctc/lookahead.h"
#include "search/ctc/selection.h"
#include "search/ctc/work_space.h"
#include "search/lattice.h"

namespace verbeam {
namespace {

constexpr size_t kStepSlack = 1 << 14;

// Whether the rules use none of the rarer features, which a leaner loop then leaves out.
bool is_usual(const Rules& rules) {
  return rules.merging == Merging::kFuture && !rules.lm_scores_tokens &&
         !rules.lexicon.spans_separators && !rules.lexicon.words_end_anywhere &&
         !rules.lexicon.has_unspaced && rules.separator_score == 0;
}

// A copy for one function alone: stores cannot alias it, and constants fold through it.
template <bool kUsual>
VERBEAM_HD Rules local_copy(const Rules& given) {
  Rules rules = given;
  if (kUsual) {
    rules.merging = Merging::kFuture;
    rules.log_add = rules.lm_scores_tokens = false;
    rules.lexicon.spans_separators = rules.lexicon.words_end_anywhere = false;
    rules.lexicon.has_unspaced = false;
    rules.separator_score = 0;
  }
  return rules;
}

// kUsual must imply is_usual().
template <bool kBoost, bool kUsual>
class Search {
 public:
  Search(const Rules& rules, WorkSpace& space, Beam& beam, JoinLimit* joins)
      : given_(rules), space_(space), beam_(beam), joins_(joins) {}

  // At most Outline::kFrames at a time.
  __attribute__((flatten, noinline)) void run(const PrunedView& pruned, size_t first,
                                              size_t count) {
    const Rules rules = local_copy<kUsual>(given_);
    space_.outline.draw(pruned, first, count, rules.lexicon.blank);
    spare_steps_ = count;
    open();
    const size_t most = std::min(rules.beam_size, most_per_future(rules));
    const size_t roomy = rules.log_add || rules.separator_score ? 0 : most / 2;
    const uint32_t* const ends = pruned.ends + first;
    const uint32_t clock = beam_.frames;
    uint32_t settled = beam_.settled_token, begin = first ? ends[-1] : 0;
    for (uint32_t t = 0; t < count; begin = ends[t - 1]) {
      const Frame frame{pruned.survivors + begin, ends[t] - begin, clock + t};
      const Outline::Sequel& sequel = space_.outline.sequels[t++];
      if (repeats_settled_token(rules, frame, settled)) {
        for (Hypothesis& hypothesis : hypotheses()) hold_token(rules, frame, 0, hypothesis);
      } else {
        settled = frame.sole_token();
        take_frame(rules, frame);
        if (size_ > most || rules.log_add) select();
        if (ended_ > 1 && !joins_) note_rivals();
        if (frame.survivors->token != rules.lexicon.blank) {
          fetch_ahead(rules, space_.lm, steps_, hypotheses(), sequel.next_token);
        }
      }
      if (frame.count == 1 && size_ <= roomy) {
        if (settled != rules.lexicon.blank) {
          settled = sequel.resume > sequel.held_until ? rules.lexicon.blank : settled;
          skip(rules, clock + sequel.held_until, settled);
        }
        t = sequel.resume;
      }
    }
    beam_.frames += static_cast<uint32_t>(count);
    beam_.settled_token = settled;
    close();
  }

 private:
  // Between these two the hypotheses are in the work space, and the beam's steps end in spare room.
  __attribute__((noinline)) void open() {
    size_ = beam_.hypotheses.size();
    step_count_ = step_room_ = beam_.steps.size();
    step_limit_ = beam_.step_limit(kStepSlack);
    space_.pacer.count(size_ * spare_steps_);
    make_room(size_);
    std::ranges::copy(beam_.hypotheses, all_);
  }

  __attribute__((noinline)) void close() {
    beam_.hypotheses.assign(all_, all_ + size_);
    beam_.steps.resize(step_count_);
    beam_.collect(given_, kStepSlack);
    if (joins_) joins_->review(beam_);
  }

  // For this many more hypotheses and steps.
  void need_room(size_t count) {
    if (size_ + count > space_.room || step_count_ + count > step_room_) [[unlikely]] {
      make_room(count);
    }
  }

  __attribute__((noinline)) void make_room(size_t count) {
    if (size_ + count > space_.room) space_.make_room(2 * (size_ + count));
    step_room_ = std::max(step_room_, step_count_ + count + spare_steps_);
    beam_.steps.resize(step_room_);
    all_ = space_.hypotheses.data();
    steps_ = beam_.steps.data();
  }

  std::span<Hypothesis> hypotheses() const { return {all_, size_}; }

  static Move staying(const Hypothesis& one) { return {one.state, kNoEntry, kNoWord, 0, false}; }

  // Enough of the move that a hypothesis has made in this frame to merge it and to rank its word.
  Move last_move(const Hypothesis& one) const {
    Move move = staying(one);
    if (one.step >= first_step_) move.entry = steps_[one.step].entry;
    return move;
  }

  // Over frames in which all hold their token until `end`, and then take `token`.
  VERBEAM_HD void skip(const Rules& rules, uint32_t end, uint32_t token) {
    for (Hypothesis& one : hypotheses()) {
      one.token_end = end;
      one.state.token = token;
      one.key = key_of<kBoost>(rules, one, staying(one));
    }
  }

  // Steps 2 to 4, and 6.
  VERBEAM_HD void take_frame(const Rules& rules, const Frame& frame) {
    if (step_count_ > step_limit_) [[unlikely]] {
      close();
      open();
    }
    first_step_ = step_count_;
    frame_ = frame.index;
    ended_ = 0;
    need_room(size_);
    const size_t parents = frame.count > 1 ? copy_parents(rules, frame.survivors[1]) : 0;
    Score top = take_best(rules, frame);
    if (parents) top = take_lesser(rules, frame, parents, top);
    beam_.offset += top;
    if (size_ > 1) return merge(rules, top, top);
    all_->state.score -= top;
    all_->key = key_of<kBoost>(rules, *all_, staying(*all_));
  }

  VERBEAM_HD size_t copy_parents(const Rules& rules, Survivor second) {
    Hypothesis* const parents = space_.parents.data();
    uint32_t* const tried = space_.tried.data();
    size_t count = 0;
    for (const Hypothesis& from : hypotheses()) {
      parents[count] = from;
      tried[count] = static_cast<uint32_t>(count);
      count += worth_trying<kBoost>(rules, from.state, second);
    }
    return count;
  }

  // Calls work(shortcut), with the token's shortcut as a constant.
  template <class Work>
  VERBEAM_HD static auto with_shortcut(const Rules& rules, const Token& token, Work work) {
    using enum Shortcut;
    const Shortcut shortcut = shortcut_for(rules, token);
    if (shortcut == kWithinWord) return work(std::integral_constant<Shortcut, kWithinWord>());
    if (kUsual || shortcut == kNextWord) return work(std::integral_constant<Shortcut, kNextWord>());
    return work(std::integral_constant<Shortcut, kNone>());
  }

  enum Result { kRefused, kStayed, kEmitted, kDeferred };

  // Changes the hypothesis in place, but for its timing. If it emits, it writes the next step.
  template <Shortcut kShortcut>
  VERBEAM_HD Result step_in_place(const Rules& rules, const Frame& frame, Proposal proposal,
                                  const Token& token, size_t step, Hypothesis& one) {
    if (is_silent(rules, one.state, proposal.token)) {
      return stay<kBoost>(rules, proposal, one.state) ? kStayed : kRefused;
    }
    const PastSteps past{steps_, one};
    if (!serves<kShortcut>(rules, past, one.state, token)) return kDeferred;
    Move move{one.state, kNoEntry, kNoWord, 0, true};
    if (!take_shortcut<kShortcut, kBoost>(rules, space_.lm, past, proposal, token, move)) {
      return kRefused;
    }
    steps_[step] = step_of(one, move, frame.index, {});
    ended_ += move.ends_word();
    follow(rules, move, static_cast<uint32_t>(step), one);
    return kEmitted;
  }

  // Every hypothesis is worth trying with the best token, and none refuses it. Returns the top.
  VERBEAM_HD Score take_best(const Rules& rules, const Frame& frame) {
    const Proposal proposal{frame.survivors->token, 0};
    Score top = INT32_MIN;
    if (proposal.token == rules.lexicon.blank) {
      for (Hypothesis& one : hypotheses()) {
        stay<kBoost>(rules, proposal, one.state);
        top = std::max(top, standing<kBoost>(rules, one.state));
      }
      return top;
    }
    const Token token = rules.lexicon.tokens[proposal.token];
    const Score margin = frame.margin(rules, 0);
    size_t step = step_count_, deferred = 0;
    with_shortcut(rules, token, [&](auto shortcut) __attribute__((always_inline)) {
      for (Hypothesis& one : hypotheses()) {
        const Result result = step_in_place<shortcut>(rules, frame, proposal, token, step, one);
        if (result == kDeferred) {
          space_.deferred[deferred++] = static_cast<uint32_t>(&one - all_);
          continue;
        }
        step += result == kEmitted;
        time_token(frame, margin, one);
        top = std::max(top, standing<kBoost>(rules, one.state));
      }
    });
    step_count_ = step;
    return deferred ? take_deferred<true>(frame, 0, deferred, top, INT32_MIN) : top;
  }

  // The top only rises, so a move that it rules out now stays out. Where the beam overflows, so
  // does a `floor` that it has enough above, and most pairs fall short without a look at the trie.
  VERBEAM_HD Score take_lesser(const Rules& rules, const Frame& frame, size_t count, Score top) {
    constexpr uint32_t kManyTokens = 4;
    const size_t parents = count;
    // Thinning out pays sooner the more tokens are to come.
    size_t crowd = frame.count > kManyTokens ? rules.beam_size : 2 * rules.beam_size;
    Score floor = INT32_MIN;
    for (uint32_t rank = 1; count;) {
      space_.pacer.count(count);
      need_room(count);
      const Proposal proposal = proposal_of<kBoost>(rules, frame.survivors[rank]);
      const Token token = rules.lexicon.tokens[proposal.token];
      std::span<const uint32_t> tried(space_.tried.data(), count);
      if (floor != INT32_MIN) tried = able_to_reach(floor - proposal.score, token, tried);
      size_t deferred = 0, size = size_, step = step_count_;
      with_shortcut(rules, token, [&](auto shortcut) __attribute__((always_inline)) {
        for (const uint32_t at : tried) {
          Hypothesis& one = all_[size] = space_.parents[at];
          const Result result = step_in_place<shortcut>(rules, frame, proposal, token, step, one);
          if (result == kDeferred) space_.deferred[deferred++] = at;
          if (result == kDeferred || result == kRefused) continue;
          hold_token(rules, frame, rank, one);
          top = std::max(top, standing<kBoost>(rules, one.state));
          const bool kept = within_beam<kBoost>(rules, one.state, top) & (one.state.score >= floor);
          size += kept;
          step += kept & (result == kEmitted);
        }
      });
      size_ = size;
      step_count_ = step;
      if (deferred) top = take_deferred<false>(frame, rank, deferred, top, floor);
      if (++rank == frame.count) break;
      if (!kBoost && !rules.log_add && size_ > crowd) {
        if (floor == INT32_MIN) find_ceilings(parents);
        floor = thin_out(top);
        crowd = size_ + rules.beam_size;
      }
      count = still_worth_trying(rules, frame.survivors[rank], count);
    }
    return top;
  }

  VERBEAM_HD size_t still_worth_trying(const Rules& rules, Survivor survivor, size_t count) {
    uint32_t* const tried = space_.tried.data();
    size_t worth = 0;
    for (const uint32_t at : std::span(tried, count)) {
      tried[worth] = at;
      worth += worth_trying<kBoost>(rules, space_.parents[at].state, survivor);
    }
    return worth;
  }

  __attribute__((noinline)) std::span<const uint32_t> able_to_reach(
      Score least, const Token token, std::span<const uint32_t> tried) {
    const LexiconView& lexicon = given_.lexicon;
    const bool ends = token.starts_word || lexicon.words_end_anywhere || lexicon.has_unspaced;
    const Score Ceiling::* ceiling = ends ? &Ceiling::ending_word : &Ceiling::within_word;
    size_t count = 0;
    for (const uint32_t at : tried) {
      space_.able[count] = at;
      count += space_.ceilings[at].*ceiling >= least;
    }
    return {space_.able.data(), count};
  }

  __attribute__((noinline)) void find_ceilings(size_t parents) {
    for (size_t at = 0; at < parents; ++at) {
      space_.ceilings[at] = ceiling_of(given_, space_.parents[at].state);
    }
  }

  // Merges early, and drops what cannot be among the first. Returns the floor.
  __attribute__((flatten, noinline)) Score thin_out(Score top) {
    const Rules rules = local_copy<kUsual>(given_);
    merge(rules, top, 0);
    for (size_t at = 0; at < size_; ++at) {
      all_[at].key = space_.from_keys[at];
      space_.ranks[at] = all_[at].state.score;
    }
    if (size_ <= rules.beam_size) return top - rules.beam_margin;
    const Score floor = limit_for(std::span(space_.ranks).first(size_), rules.beam_size);
    for (const Hypothesis& one : std::span(all_, std::exchange(size_, 0))) {
      const bool kept = one.state.score >= floor;
      all_[size_] = one;
      size_ += kept;
    }
    return floor;
  }

  // By the scorer's whole rules. The best token's deferred are in the beam, and the others'
  // parents.
  template <bool kBest>
  __attribute__((flatten, noinline)) Score take_deferred(const Frame frame, uint32_t rank,
                                                         size_t count, Score top, Score floor) {
    constexpr Score kOut = INT32_MIN / 2;
    const Rules rules = local_copy<kUsual>(given_);
    const Proposal proposal = kBest ? Proposal{frame.survivors->token, 0}
                                    : proposal_of<kBoost>(rules, frame.survivors[rank]);
    std::vector<Move>& moves = space_.moves;
    for (size_t turn = 0; turn < count; ++turn) {
      const uint32_t at = space_.deferred[turn];
      const auto from = [&]() -> Hypothesis& { return kBest ? all_[at] : space_.parents[at]; };
      moves.clear();
      advance<kBoost>(rules, space_.lm, PastSteps{steps_, from()}, from().state, proposal,
                      [&](const Move& move) {
                        if (!within_beam<kBoost>(rules, move.state, top)) return;
                        if (!kBest && move.state.score < floor) return;
                        top = std::max(top, standing<kBoost>(rules, move.state));
                        moves.push_back(move);
                      });
      if (kBest && moves.empty()) from().state.score = kOut;
      need_room(moves.size());
      for (const Move& move : moves) {
        const auto step = static_cast<uint32_t>(step_count_++);
        steps_[step] = step_of(from(), move, frame.index, {});
        ended_ += move.ends_word();
        Hypothesis& one = kBest && &move == &moves.back() ? from() : all_[size_++] = from();
        follow(rules, move, step, one);
        hold_token(rules, frame, rank, one);
      }
    }
    return top;
  }

  // Steps 3 and 4. Until now each hypothesis has had the key of the one that it came from.
  VERBEAM_HD void merge(const Rules& rules, Score top, Score shift) {
    if (joins_) {
      // A loser's last word needs its margin too, and a join would hide the winner's.
      if (ended_ > 1) note_rivals();
      need_room(size_);
    }
    const KeyPlaces::Table table = space_.keys.empty_table(size_);
    uint64_t* const from_keys = space_.from_keys.data();
    Hypothesis *one = all_, *end = all_ + size_;
    size_t count = 0;
    while (one != end) {
      if (within_beam<kBoost>(rules, one->state, top)) {
        one->state.score -= shift;
        const uint64_t key = key_of<kBoost>(rules, *one, staying(*one));
        const size_t place = table.place_of(key, count);
        if (place == count) {
          from_keys[count++] = std::exchange(one++->key, key);
          continue;
        }
        Hypothesis& held = all_[place];
        const bool wins = one->state.score != held.state.score ? one->state.score > held.state.score
                                                               : wins_tie(*one, place);
        const Hypothesis& loser = wins ? held : *one;
        if (rules.log_add) space_.losers.push_back({place, loser.state.score, loser.text.whole});
        if (joins_ && joins_->admits(std::abs(one->state.score - held.state.score)) &&
            !have_one_past(steps_, held, *one)) {
          Hypothesis& winner = wins ? *one : held;
          steps_[step_count_] = join_of(steps_, winner, loser, frame_);
          winner.step = static_cast<uint32_t>(step_count_++);
        }
        if (wins) {
          held = *one;
          from_keys[place] = std::exchange(held.key, key);
        }
      }
      *one = *--end;
    }
    size_ = count;
  }

  __attribute__((noinline)) bool wins_tie(const Hypothesis& one, size_t place) const {
    Hypothesis held = all_[place];
    held.key = space_.from_keys[place];
    return wins_merge(last_move(one), one, last_move(held), held);
  }

  // What log_add adds in step 4, and step 5.
  __attribute__((noinline)) void select() {
    const Rules& rules = given_;
    const bool sums = !kUsual && !space_.losers.empty();
    if (sums) add_masses();
    for (size_t at = 0; at < size_; ++at) {
      const Score gain = sums && space_.masses[at] > kUnitMass ? log_of_mass(space_.masses[at]) : 0;
      space_.ranks[at] = rank_of<kBoost>(rules, all_[at].state, 0, gain);
      all_[at].state.score += gain;
    }
    if (size_ > rules.beam_size) {
      size_ = keep_first(hypotheses(), std::span(space_.ranks).first(size_), rules.beam_size);
    }
    const size_t most = most_per_future(rules);
    if (size_ > most) size_ = limit_futures(hypotheses(), kBoost, most);
  }

  void add_masses() {
    space_.masses.assign(size_, kUnitMass);
    for (const WorkSpace::Loser& loser : space_.losers) {
      const Hypothesis& winner = all_[loser.place];
      if (loser.text != winner.text.whole) continue;
      const Score gap = winner.state.score - loser.score;
      space_.masses[loser.place] += gap ? mass_below(gap) : kUnitMass;
    }
    space_.losers.clear();
  }

  // Completes the steps that end a word.
  __attribute__((noinline)) void note_rivals() {
    WordRivals rivals;
    for (const Hypothesis& one : hypotheses()) {
      const Move move = last_move(one);
      if (move.ends_word()) rivals.add(move.entry, move.state.score);
    }
    for (const Hypothesis& one : hypotheses()) {
      const Move move = last_move(one);
      if (move.ends_word()) steps_[one.step].word_margin = rivals.margin(move);
    }
  }

  const Rules& given_;
  WorkSpace& space_;
  Beam& beam_;
  JoinLimit* const joins_;
  Hypothesis* all_ = nullptr;
  Step* steps_ = nullptr;
  size_t size_ = 0, step_count_ = 0, step_room_ = 0, step_limit_ = 0, spare_steps_ = 0;
  uint32_t frame_ = 0;
  size_t first_step_ = 0, ended_ = 0;  // this frame's first step, and the words that it ended
};

template <bool kBoost, bool kUsual>
void search_blocks(const Rules& rules, WorkSpace& space, const PrunedView& pruned, Beam& beam,
                   JoinLimit* joins) {
  Search<kBoost, kUsual> search(rules, space, beam, joins);
  for (size_t first = 0; first < pruned.frames; first += Outline::kFrames) {
    search.run(pruned, first, std::min(pruned.frames - first, Outline::kFrames));
  }
  beam.offset += pruned.best_total;
}

}  // namespace

void search_cpu(const Rules& rules, uint64_t lm_identity, const PrunedView& pruned, Beam& beam,
                JoinLimit* joins) {
  thread_local const auto space = std::make_unique<WorkSpace>();
  space->lm.use(rules, lm_identity);
  space->losers.clear();
  const bool usual = is_usual(rules);
  const auto search = rules.boost.active()
                          ? (usual ? search_blocks<true, true> : search_blocks<true, false>)
                          : (usual ? search_blocks<false, true> : search_blocks<false, false>);
  search(rules, *space, pruned, beam, joins);
  space->shrink();
}

}  // namespace verbeam

#include "search/transducer/search.h"

#include <algorithm>
#include <utility>

#include "search/flush.h"
#include "search/moves.h"

namespace verbeam::transducer {
namespace {

// Older tokens sway the predictor little, and rivals that differ in those would fill the beam.
constexpr int kRecentTokens = 2, kTokenBits = 20;
// Enough to find a token's margin among those that differ from it only in case.
constexpr uint32_t kTokensForMargin = 4;
// A guide that has been outside the beam for this long, or lags this far, has lost its way.
constexpr uint32_t kGuidesFrames = 64;
constexpr Score kGuidesLag = 1000 * kNat;
// With the beam's margin, about the least that one word costs in place of an unlike one.
constexpr Score kDearestDetour = 12 * kNat;
constexpr uint32_t kMostWordsAlone = 2;
constexpr size_t kStepSlack = 256;

}  // namespace

Search::Search(const Plan& plan, const ModelFacts& facts) : plan_(&plan), facts_(&facts) {
  beam_.start(plan.rules);
  tracks_.push_back(
      {{}, {}, std::make_shared<Prediction>(Prediction{1, plan.rules.lexicon.blank})});
}

PruneRule Search::prune_rule() const {
  const PruneRule rule = plan_->rules.prune_rule();
  return {std::max(rule.margin, static_cast<float>(to_nats(kClearMargin))),
          std::max(rule.max_tokens, kTokensForMargin)};
}

std::span<Prediction* const> Search::due(std::vector<Prediction*>& unknown) {
  due_.clear();
  std::unordered_map<const Prediction*, uint32_t> joins;
  for (Track& track : tracks_) {
    if (track.place.frame != frame_) continue;
    const auto [found, added] = joins.try_emplace(track.prediction.get(), due_.size());
    if (added) due_.push_back(track.prediction.get());
    track.join = found->second;
  }
  // A call costs far more than a row, so those of later frames go along.
  if (!std::ranges::all_of(due_, &Prediction::known)) {
    joins.clear();
    for (const Track& track : tracks_) {
      Prediction* prediction = track.prediction.get();
      if (!prediction->known() && joins.try_emplace(prediction).second)
        unknown.push_back(prediction);
    }
  }
  return due_;
}

void Search::take(std::span<const Choices> choices) {
  plan_->boost ? take<true>(choices) : take<false>(choices);
}

template <bool kBoost>
void Search::take(std::span<const Choices> choices) {
  candidates_.clear();
  top_ = INT32_MIN;
  if (const Track& guide = tracks_[guide_.index]; guide.place.frame == frame_) {
    note_guides_word(choices[guide.join].tokens.front());
  }
  for (uint32_t from = 0; from < tracks_.size(); ++from) {
    const Track& track = tracks_[from];
    if (track.place.frame == frame_) {
      expand<kBoost>(from, choices[track.join]);
    } else {
      offer<kBoost>({{beam_.hypotheses[from].state, kNoEntry, kNoWord, 0, false},
                     track.place,
                     track.detour,
                     from,
                     from == guide_.index});
    }
  }
  select<kBoost>();
  advance_beam();
}

void Search::note_guides_word(Survivor taken) {
  const Rules& rules = plan_->rules;
  if (taken.token == rules.lexicon.blank) return;
  for (Track& track : tracks_) track.detour.words = 0;
  const Token& token = rules.lexicon.tokens[taken.token];
  const bool unmarked = rules.lexicon.words_end_anywhere || token.before != Edge::kPlain;
  if (!token.starts_word && !(unmarked && token.key.size)) return;
  // Silence may be the way past a suppressed phrase.
  if (plan_->boost && may_dodge<true>(rules, beam_.hypotheses[guide_.index].state)) return;
  guide_.word_starts[0] = std::exchange(guide_.word_starts[1], frame_ + 1);
}

// Steps 2 and 3.
template <bool kBoost>
void Search::expand(uint32_t from, const Choices& choices) {
  const Rules& rules = plan_->rules;
  const Hypothesis& hypothesis = beam_.hypotheses[from];
  const State& state = hypothesis.state;
  const Place place = tracks_[from].place;
  const Detour detour = tracks_[from].detour;
  const auto is_letter = [&](Survivor token) { return rules.lexicon.tokens[token.token].key.size; };
  const Score usual = -round_to_score(rules.token_margin);
  const Score least = -round_to_score(rules.prune_rule().margin);
  const size_t count = std::min<size_t>(choices.tokens.size(), rules.max_tokens);
  const Survivor likeliest = choices.tokens.front();
  const bool pauses = likeliest.token == rules.lexicon.blank;
  // A mark that the model would not write may make the next word cheaper, but is no gain in itself.
  const bool keeps_marks = plan_->nbest == 1 && !rules.lm_scores_tokens &&
                           (pauses || rules.lexicon.tokens[likeliest.token].starts_word);
  for (size_t rank = 0; rank < count && choices.tokens[rank].score >= least; ++rank) {
    const Survivor token = choices.tokens[rank];
    const bool best = rank == 0, weak = token.score < usual;
    if (!best && !place.has_letter && !(is_letter(likeliest) && is_letter(token))) continue;
    const Token& spelled = rules.lexicon.tokens[token.token];
    const bool starts_word = spelled.starts_word;
    if (!best && keeps_marks && !starts_word && spelled.text.size && !spelled.key.size) continue;
    if (weak && pauses && starts_word) continue;
    const Score score = best ? 0 : token.score + choices.likeliest;
    const bool guides = best && from == guide_.index;
    const Place next = place_after(place, token.token, choices.duration);
    if (token.token != rules.lexicon.blank) {
      DirectLm lm;
      const auto offer_move = [&](const Move& move) {
        const bool in_phrase = kBoost && rules.boost.allowance(move.state.boost.node) > 0;
        const Detour longer{detour.cost - (in_phrase ? score : 0), detour.words + starts_word};
        offer<kBoost>({move, next, longer, from, guides, margin_of(token, choices)});
      };
      advance<kBoost>(rules, lm, PastSteps{beam_.steps.data(), hypothesis}, state,
                      {token.token, score, best, weak}, offer_move);
    } else if (best || may_dodge<kBoost>(rules, state) ||
               (!in_run(state) && (!weak || reach_of<kBoost>(rules, state) > state.score))) {
      Move move{state, kNoEntry, kNoWord, 0, false};
      move.state.score += score;
      offer<kBoost>({move, next, detour, from, guides});
    }
  }
}

Search::Place Search::place_after(Place place, uint32_t token, uint32_t duration) const {
  const LexiconView& lexicon = plan_->rules.lexicon;
  const bool emits = token != lexicon.blank;
  if (emits) {
    constexpr uint64_t kMask = (uint64_t{1} << kRecentTokens * kTokenBits) - 1;
    place.recent = (place.recent << kTokenBits | (token + 1)) & kMask;
    place.has_letter |= lexicon.tokens[token].key.size > 0;
  }
  if (duration == 0 && emits && ++place.symbols < facts_->max_symbols) return place;
  place.frame += std::max(duration, 1u);
  place.symbols = 0;
  return place;
}

Score Search::margin_of(Survivor token, const Choices& choices) const {
  const auto key = [&](Survivor of) {
    return plan_->lexicon->bytes(plan_->rules.lexicon.tokens[of.token].key);
  };
  const auto same = [&](Survivor other) { return key(other) == key(token); };
  const Score own = std::ranges::find_if(choices.tokens, same)->score;
  const auto rival = std::ranges::find_if_not(choices.tokens, same);
  return rival == choices.tokens.end() ? kClearMargin : std::min(own - rival->score, kClearMargin);
}

bool Search::strays(const Candidate& candidate) const {
  const Score margin = plan_->rules.beam_margin;
  if (margin == to_score(kWidestMargin)) return false;  // which asks for no pruning
  const Hypothesis& from = beam_.hypotheses[candidate.from];
  if (!candidate.move.emits) return from.token_end < guide_.word_starts[0];
  const bool lags = from.state.score < beam_.hypotheses[guide_.index].state.score;
  return candidate.detour.cost > kDearestDetour + margin ||
         (lags && candidate.detour.words > kMostWordsAlone);
}

// The top only rises, so a candidate that it rules out now stays out.
template <bool kBoost>
void Search::offer(const Candidate& candidate) {
  const Rules& rules = plan_->rules;
  const State& state = candidate.move.state;
  if (!candidate.guides && (strays(candidate) || !within_beam<kBoost>(rules, state, top_))) return;
  top_ = std::max(top_, standing<kBoost>(rules, state));
  Candidate& added = candidates_.emplace_back(candidate);
  const Place& place = candidate.place;
  const uint64_t when = uint64_t{place.frame} << 32 | place.symbols << 1 | place.has_letter;
  added.future = scramble(scramble(scramble(future_of<kBoost>(state)) ^ place.recent) ^ when);
  added.key = added.future;
  if (rules.merging == Merging::kWholeText) {
    added.key ^= text_after(rules, beam_.hypotheses[candidate.from], candidate.move).whole;
  }
}

// Step 4.
template <bool kBoost>
void Search::select() {
  const Rules& rules = plan_->rules;
  std::ranges::stable_sort(candidates_, std::greater{}, [&](const Candidate& candidate) {
    return rank_of<kBoost>(rules, candidate.move.state, top_, 0);
  });
  const Candidate guide = *std::ranges::find_if(candidates_, &Candidate::guides);
  std::unordered_map<uint64_t, uint32_t> keys, futures;
  Score floor = top_ - rules.beam_margin;
  size_t count = 0;
  for (size_t at = 0; at < candidates_.size() && count < rules.beam_size; ++at) {
    const Candidate& candidate = candidates_[at];
    const State& state = candidate.move.state;
    if (reach_of<kBoost>(rules, state) < floor || keys[candidate.key]++ > 0) continue;
    const size_t texts = ++futures[candidate.future];
    if (texts > plan_->nbest) continue;
    if (texts == plan_->nbest) {
      floor = std::max(floor, standing<kBoost>(rules, state) - plan_->margin_of_last);
    }
    candidates_[count++] = candidate;
  }
  candidates_.resize(count);
  choose_guide(guide);
}

void Search::choose_guide(const Candidate& guide) {
  const auto heir = std::ranges::find(candidates_, guide.place, &Candidate::place);
  guide_.index = static_cast<uint32_t>(heir - candidates_.begin());
  if (heir != candidates_.end()) {
    guide_.last_in_beam = frame_;
  } else if (frame_ - guide_.last_in_beam <= kGuidesFrames &&
             guide.move.state.score > top_ - kGuidesLag) {
    candidates_.push_back(guide);
  } else {
    guide_ = {.last_in_beam = frame_};
  }
}

void Search::advance_beam() {
  const Rules& rules = plan_->rules;
  WordRivals rivals;
  for (Candidate& candidate : candidates_) {
    candidate.move.state.score -= top_;
    if (candidate.move.ends_word()) rivals.add(candidate.move.entry, candidate.move.state.score);
  }
  std::vector<Hypothesis> hypotheses;
  std::vector<Track> tracks;
  uint32_t earliest = UINT32_MAX;
  for (const auto& [move, place, detour, index, guides, margin, future, key] : candidates_) {
    const Hypothesis& from = beam_.hypotheses[index];
    const auto step = static_cast<uint32_t>(beam_.steps.size());
    Hypothesis& next = hypotheses.emplace_back(hypothesis_after(rules, from, move, key, step));
    Track& track = tracks.emplace_back(Track{place, detour, tracks_[index].prediction});
    earliest = std::min(earliest, place.frame);
    if (!move.emits) continue;
    beam_.steps.push_back(step_of(from, move, frame_, rivals));
    next.token_end = std::max(place.frame, frame_ + 1);
    next.token_peak = margin;
    track.prediction = predictions_.after(track.prediction, move.state.token, frame_);
  }
  beam_.hypotheses = std::move(hypotheses);
  tracks_ = std::move(tracks);
  for (Track& track : tracks_) {
    if (track.place == tracks_[guide_.index].place) track.detour = {};
  }
  beam_.offset += top_;
  beam_.collect(rules, kStepSlack);
  if (std::exchange(frame_, earliest) != earliest) predictions_.forget_old(earliest);
}

// The last token's may reach past the frames that have come.
void Search::cut_durations() {
  for (Hypothesis& hypothesis : beam_.hypotheses) {
    hypothesis.token_end = std::min(hypothesis.token_end, beam_.frames);
  }
}

void Search::flush() {
  cut_durations();
  const Track kept = tracks_[keep_best_ending(plan_->rules, beam_)];
  tracks_.assign(1, kept);
  frame_ = kept.place.frame;
  guide_ = {.last_in_beam = frame_};
}

void Search::end() {
  cut_durations();
  tracks_.clear();
  predictions_ = {};
  candidates_ = std::vector<Candidate>();
}

}  // namespace verbeam::transducer

// The scoring rules, for host and device. Every back end takes a frame in the same way, and no
// part depends on the order of the hypotheses:
//
//  1. If the frame repeats_settled_token(), hold_token() on every hypothesis, and that is all.
//  2. expand() every pair of a hypothesis and a survivor that is worth_trying().
//  3. `top` is the highest standing() of any move. Keep the moves that are within_beam() of it.
//  4. Of the moves with one key_of(), keep the one that wins_merge(). With log_add, it then gains
//     log_of_mass() of the sum of mass_below() over the kept moves with its whole text.
//  5. Keep the `beam_size` that are first by rank_of(), then by the lower key. Of those with
//     one future_of(), keep the most_per_future() that are first by score, then by the lower key.
//  6. Subtract `top` from their scores; take() each; a move that emits adds its step_of().
//
// At the end, conclude() gives each hypothesis's last moves.
#pragma once

#include "search/rules.h"

namespace verbeam {

// An unknown word that has gone on for this long forgets the words before it. Rivals that differ
// in those can then merge, so a stream settles even where speech has no spaces.
inline constexpr uint32_t kEndlessWordFrames = 2048;

// Were each unknown word to pay in full, a word LM that lacks most of the speech would join, drop
// and bend words to save on them. So after an unknown word a hypothesis may start a run: words that
// count as unknown, pay for their bytes alone, and take only the best token of each frame. It may
// leave the run at the start of any word. The LM has no context there, and this key marks it.
inline constexpr uint64_t kRunContext = uint64_t{kNoWord} - 1;

VERBEAM_HD bool in_run(const State& state) { return state.context_key == kRunContext; }

VERBEAM_HD void forget_context(State& state, uint64_t key) {
  state.context_key = key;
  state.context_length = 0;
}

// The survivors of one frame.
struct Frame {
  const Survivor* survivors;
  uint32_t count;
  uint32_t index;  // from the start of the stream

  VERBEAM_HD uint32_t sole_token() const { return count == 1 ? survivors[0].token : kNoToken; }

  // The margin of a survivor over the best other token.
  VERBEAM_HD Score margin(const Rules& rules, uint32_t rank) const {
    if (rank > 0) return survivors[rank].score;
    const Score known = round_to_score(rules.token_margin);
    return count > 1 ? smaller(-survivors[1].score, known) : known;
  }
};

// Asks the table each time. The CPU puts a cache in front of it.
struct DirectLm {
  VERBEAM_HD WordScore operator()(const Rules& rules, const State& state, History history,
                                  WordId word) const {
    WordScore result = rules.lm.score(history, state.context_length, word);
    if (word == kUnknownWord) result.log10 += rules.unknown_lift;
    result.log10 = smaller(result.log10, 0.0f);  // only faulty back-offs give more
    return result;
  }
};

VERBEAM_HD Step first_step(const Rules& rules) {
  return {kNoStep, kNoStep, rules.lm.begin_word, kEmptyEntry, kNoToken, 0, 0, 0, 0, 0};
}

// Its step is number 0.
VERBEAM_HD Hypothesis first_hypothesis(const Rules& rules) {
  const Context context = rules.lm.begin_context();
  const State state{context.key, context.length, kRoot, rules.lexicon.blank, {kRoot, 0}, 0};
  return {state, 0, {1, 1, false}, 0, 0, 0, 0};
}

// Step 1. `settled` is the sole_token() of the frame before; every hypothesis then holds it.
VERBEAM_HD bool repeats_settled_token(const Rules& rules, const Frame& frame, uint32_t settled) {
  if (settled == kNoToken || frame.sole_token() != settled) return false;
  return rules.separator_score == 0 || !rules.lexicon.tokens[settled].separates;
}

VERBEAM_HD void hold_token(const Rules& rules, const Frame& frame, uint32_t rank,
                           Hypothesis& hypothesis) {
  if (hypothesis.state.token == rules.lexicon.blank) return;
  hypothesis.token_end = frame.index + 1;
  hypothesis.token_peak = larger(hypothesis.token_peak, frame.margin(rules, rank));
}

// kBoost must equal rules.boost.active(); it keeps boosting out of the plain loop.
template <bool kBoost>
VERBEAM_HD Score reach_of(const Rules& rules, const State& state) {
  return kBoost ? state.score + rules.boost.allowance(state.boost.node) : state.score;
}

template <bool kBoost>
VERBEAM_HD Score standing(const Rules& rules, const State& state) {
  return kBoost ? state.score - rules.boost.threat(state.boost.node) : state.score;
}

// Step 2. Once it fails for a survivor, it fails for the later ones.
template <bool kBoost>
VERBEAM_HD bool worth_trying(const Rules& rules, const State& state, Survivor survivor) {
  const Score margin = kBoost ? larger(rules.beam_margin, round_to_score(rules.boost.token_margin))
                              : rules.beam_margin;
  return reach_of<kBoost>(rules, state) + survivor.score >= -margin;
}

template <bool kBoost>
VERBEAM_HD bool within_beam(const Rules& rules, const State& state, Score top) {
  return reach_of<kBoost>(rules, state) + rules.beam_margin >= top;
}

// Step 5, for a state before log_add's gain. The top always stays: partial matches may fill the
// rest of the beam but cannot replace it, and so some pair is always worth trying.
template <bool kBoost>
VERBEAM_HD Score rank_of(const Rules& rules, const State& state, Score top, Score gain) {
  if (kBoost && standing<kBoost>(rules, state) == top) return INT32_MAX;
  return reach_of<kBoost>(rules, state) + gain;
}

template <class Lm>
VERBEAM_HD void score_with_lm(const Rules& rules, Lm& lm, History history, WordId word,
                              Move& move) {
  const WordScore scored = lm(rules, move.state, history, word);
  move.state.context_key = scored.next.key;
  move.state.context_length = scored.next.length;
  move.state.score += rules.weigh(scored.log10);
  move.lm_word = word;
  move.log10 = scored.log10;
}

// Calls then(move) for each word that the open one can be: homophones, or one unknown word.
template <class Lm, class Then>
VERBEAM_HD void end_word(const Rules& rules, Lm& lm, History history, const Move& open, Then then) {
  const NodeId node = open.state.node;
  const uint32_t first = node == kOffTrie ? kNoValue : rules.lexicon.trie.nodes[node].value;
  for (uint32_t index = first;; ++index) {
    Move move = open;
    Entry entry{kUnknownWord, 0};
    move.entry = kEmptyEntry;
    if (node != kRoot) {
      const bool known = first != kNoValue;
      if (known) entry = rules.lexicon.entry(index);
      move.entry = known ? index : kUnknownEntry;
      move.state.node = kRoot;
      move.state.score += (known ? rules.word_score : rules.unknown_score) - rules.estimate(node);
      if (rules.lm.order && !rules.lm_scores_tokens) {
        score_with_lm(rules, lm, history, entry.lm_word, move);
        if (in_run(open.state)) forget_context(move.state, kRunContext);
      }
    }
    then(move);
    if (!entry.homophone_follows) return;
  }
}

// Advances the boost automaton and returns what phrases earn. Gaps are not words.
VERBEAM_HD Score match_phrases(const Rules& rules, State& state, bool boundary, ByteSpan key) {
  const BoostView& boost = rules.boost;
  const bool ends_word = boundary && state.node != kRoot;
  const Score earned = ends_word ? boost.end_word(state.boost, in_run(state)) : 0;
  for (uint32_t at = 0; at < key.size && state.boost.node != kNoNode; ++at) {
    state.boost.node = boost.advance(state.boost.node, rules.lexicon.bytes[key.begin + at]);
  }
  if (state.boost.node == kNoNode) state.boost.relieved = 0;
  return earned;
}

// Whether the hypothesis's open word may end before a token that does not start one.
VERBEAM_HD Edge edge_before(const LexiconView& lexicon, const Step* steps, const Hypothesis& from,
                            const Token& token) {
  if (!(lexicon.has_unspaced | lexicon.words_end_anywhere) || from.state.node == kRoot) {
    return Edge::kBound;
  }
  const Edge edge = edge_between(lexicon.tokens[steps[from.step].token].after, token.before);
  if (edge != Edge::kPlain) return edge;
  return lexicon.words_end_anywhere ? Edge::kPossible : Edge::kBound;
}

// Step 2: calls emit(move) for each way in which the hypothesis can take the survivor.
template <bool kBoost, class Lm, class Emit>
VERBEAM_HD void expand(const Rules& rules, Lm& lm, const Step* steps, const Hypothesis& from,
                       Survivor survivor, Emit emit) {
  const LexiconView& lexicon = rules.lexicon;
  const Token& token = lexicon.tokens[survivor.token];
  Move base{from.state, kNoEntry, kNoWord, 0, false};
  base.state.token = survivor.token;
  base.state.score += survivor.score + (token.separates ? rules.separator_score : 0);

  // A token that survives only for boosting's sake must serve a phrase or dodge a suppressed one.
  const bool dodges = kBoost && rules.boost.threat(from.state.boost.node) > 0;
  const bool needs_phrase =
      kBoost && survivor.score < -round_to_score(rules.token_margin) && !dodges;
  const bool suits_run = survivor.score == 0 || dodges;
  if (survivor.token == lexicon.blank || survivor.token == from.state.token) {
    if (!suits_run && in_run(from.state)) return;
    if (!needs_phrase || rules.boost.allowance(base.state.boost.node) > 0) emit(base);
    return;
  }
  base.emits = true;
  const History history{steps, from.scored_step};
  const auto add_bytes = [&](Move move) {
    move.state.score +=
        rules.spell(move.state.node, lexicon.bytes + token.key.begin, token.key.size);
    emit(move);
  };
  const auto spell = [&](Move move) {
    const bool running = in_run(move.state);
    if (move.state.node == kRoot && token.key.size) {
      if (suits_run && rules.allows_runs &&
          History{steps, from.scored_step, move.lm_word}.pop() == kUnknownWord) {
        Move run = move;
        forget_context(run.state, kRunContext);
        run.state.node = kOffTrie;
        if (!running) run.state.score += rules.run_score;
        add_bytes(run);
      }
      if (running) forget_context(move.state, kNoWord);
    } else if (running && !suits_run) {
      return;
    }
    add_bytes(move);
  };
  const auto admit = [&](Move& move, bool boundary) {
    if (kBoost) {
      const Score earned = match_phrases(rules, move.state, boundary, token.key);
      move.state.score += earned;
      if (needs_phrase && earned <= 0 && rules.boost.allowance(move.state.boost.node) == 0) {
        return false;
      }
    }
    if (rules.lm_scores_tokens && token.lm_word != kNoWord) {
      score_with_lm(rules, lm, history, token.lm_word, move);
      move.state.score += rules.token_score;
    }
    return true;
  };

  const NodeId node = from.state.node;
  if (!token.starts_word) {
    Move move = base;
    if (node == kOffTrie && !rules.lm_scores_tokens && !in_run(from.state) &&
        from.token_end > steps[from.scored_step].frame + kEndlessWordFrames) {
      forget_context(move.state, kNoWord);
    }
    const Edge edge = edge_before(lexicon, steps, from, token);
    if (admit(move, false) &&
        (edge != Edge::kLikely || (kBoost && move.state.boost.node != kNoNode) ||
         lexicon.leads_on(node, token))) {
      spell(move);
    }
    if (edge == Edge::kBound) return;
    // Ending words inside a suppressed phrase would dodge its cost.
    if (kBoost && lexicon.has_unspaced && rules.boost.threat(move.state.boost.node) > 0) return;
  }
  if (!admit(base, true)) return;
  if (lexicon.spans_separators && node != kOffTrie && lexicon.trie.child(node, ' ') != kNoNode) {
    Move move = base;
    const uint8_t space = ' ';
    move.state.score += rules.spell(move.state.node, &space, 1);
    spell(move);
  }
  end_word(rules, lm, history, base, spell);
}

// Calls emit(move) for each way to end the utterance.
template <bool kBoost, class Lm, class Emit>
VERBEAM_HD void conclude(const Rules& rules, Lm& lm, const Step* steps, const Hypothesis& from,
                         Emit emit) {
  Move base{from.state, kNoEntry, kNoWord, 0, true};
  base.state.token = kNoToken;
  if (kBoost) base.state.score += match_phrases(rules, base.state, true, {});
  end_word(rules, lm, History{steps, from.scored_step}, base, [&](Move move) {
    if (rules.lm.order && rules.lm.end_word != kUnknownWord) {
      const History history{steps, from.scored_step, move.lm_word};
      move.state.score += rules.weigh(lm(rules, move.state, history, rules.lm.end_word).log10);
    }
    emit(move);
  });
}

VERBEAM_HD uint64_t scramble(uint64_t value) {
  value *= 0x9e3779b97f4a7c15ULL;
  return value ^ value >> 32;
}

// Hashes bytes, not tokens, so that every split into pieces gives one text.
VERBEAM_HD TextHash text_after(const Rules& rules, const Hypothesis& from, const Move& move) {
  TextHash text = from.text;
  if (rules.merging == Merging::kFuture || !move.emits) return text;
  const auto append = [&](uint64_t symbol) {
    const uint64_t bits = scramble(symbol + 1);
    text.whole = scramble(text.whole ^ bits);
    text.recent = (text.recent << 1) + bits;
  };
  if (move.entry != kNoEntry && text.in_word) {
    append(rules.lexicon.entries ? uint64_t{move.entry} + 256 : ' ');
    text.in_word = false;
  }
  if (move.state.token == kNoToken) return text;
  const ByteSpan span = rules.lexicon.tokens[move.state.token].text;
  for (uint32_t at = 0; at < span.size; ++at) append(rules.lexicon.bytes[span.begin + at]);
  text.in_word |= span.size > 0;
  return text;
}

template <bool kBoost>
VERBEAM_HD uint64_t future_of(const State& state) {
  const uint64_t key = scramble(uint64_t{state.node} << 32 | state.token) ^ state.context_key;
  return kBoost ? scramble(key) ^ (uint64_t{state.boost.node} << 32 | state.boost.relieved) : key;
}

// For n-best the beam grows by this much for each text.
inline constexpr uint32_t kHypothesesPerText = 8;

// Step 5. Past the n best with one future, none can be among the n best at the end. They would fill
// the beam with variants of old words, and leave no room for the next one.
VERBEAM_HD uint32_t most_per_future(const Rules& rules) {
  return rules.merging == Merging::kWholeText ? rules.beam_size / kHypothesesPerText : UINT32_MAX;
}

// Step 4.
template <bool kBoost>
VERBEAM_HD uint64_t key_of(const Rules& rules, const Hypothesis& from, const Move& move) {
  uint64_t key = future_of<kBoost>(move.state);
  if (rules.merging != Merging::kFuture) {
    const TextHash text = text_after(rules, from, move);
    key = scramble(key) ^ (rules.merging == Merging::kWholeText ? text.whole : text.recent);
  }
  return scramble(key);
}

// Step 4, and the choice among conclusions.
VERBEAM_HD bool wins_merge(const Move& move, const Hypothesis& from, const Move& other,
                           const Hypothesis& other_from) {
  if (move.state.score != other.state.score) return move.state.score > other.state.score;
  return from.key != other_from.key ? from.key < other_from.key : move.entry < other.entry;
}

// The two best different words among the moves that end one, added in any order.
struct WordRivals {
  Score best = INT32_MIN, second = INT32_MIN;
  uint32_t best_entry = kNoEntry;

  VERBEAM_HD void add(uint32_t entry, Score score) {
    if (entry != best_entry) second = larger(second, smaller(best, score));
    if (score > best) {
      best = score;
      best_entry = entry;
    }
  }

  VERBEAM_HD Score margin(const Move& move) const {
    const Score rival = move.entry == best_entry ? second : best;
    return rival == INT32_MIN ? kClearMargin : smaller(move.state.score - rival, +kClearMargin);
  }
};

// Step 6. `rivals` holds the kept moves of the frame that ends_word().
VERBEAM_HD Step step_of(const Hypothesis& from, const Move& move, uint32_t frame,
                        const WordRivals& rivals) {
  return {from.step,      from.scored_step, move.lm_word,
          move.entry,     move.state.token, frame,
          from.token_end, from.token_peak,  move.ends_word() ? rivals.margin(move) : 0,
          move.log10};
}

// Step 6. `step` is where the move's step is stored, if it emits.
VERBEAM_HD Hypothesis take(const Rules& rules, const Frame& frame, uint32_t rank,
                           const Hypothesis& from, const Move& move, uint64_t key, uint32_t step) {
  Hypothesis next{move.state,
                  key,
                  text_after(rules, from, move),
                  move.emits ? step : from.step,
                  move.lm_word != kNoWord ? step : from.scored_step,
                  from.token_end,
                  move.emits ? INT32_MIN : from.token_peak};
  hold_token(rules, frame, rank, next);
  return next;
}

}  // namespace verbeam

// What a token scores after a text, by the trie, the LM and the boosts, for host and device. It
// knows nothing of blanks or frames, so every kind of model can use it.
//
// A search starts from first_state(), calls advance() for each token that adds to the text, and
// end_text() at the end. A state has a fixed size, so the search keeps the rest in a Past:
//
//   words(latest)      a cursor whose pop() gives `latest`, unless that is kNoWord, and then the
//                      lm_word of each earlier move, the newest first, down to lm.begin_word
//   last_token()       of the text
//   word_is_endless()  whether the open word has gone on too long for its context to matter
//
// An Lm is a DirectLm or a CachedLm.
#pragma once

#include "scorer/scorer_view.h"

namespace verbeam {

// A token that the model proposes.
struct Proposal {
  uint32_t token;
  Score score;        // the model's, which is added to the state's
  bool best = true;   // the model has no likelier one here
  bool weak = false;  // too unlikely to try, but for boosting's sake
};

// The Past for a scorer that has no LM.
struct PastWithoutLm {
  struct NoWords {
    VERBEAM_HD WordId pop() { return kUnknownWord; }
  };

  uint32_t token;  // the state's

  VERBEAM_HD NoWords words(WordId) const { return {}; }
  VERBEAM_HD uint32_t last_token() const { return token; }
  VERBEAM_HD bool word_is_endless() const { return false; }
};

// Were each unknown word to pay in full, a word LM that lacks most of the speech would join, drop
// and bend words to save on them. So after an unknown word a hypothesis may start a run: words that
// count as unknown, pay for their bytes alone, and take only the best token at each step. It may
// leave the run at the start of any word. The LM has no context there, and this key marks it.
inline constexpr uint64_t kRunContext = uint64_t{kNoWord} - 1;

VERBEAM_HD bool in_run(const State& state) { return state.context_key == kRunContext; }

VERBEAM_HD void forget_context(State& state, uint64_t key) {
  state.context_key = key;
  state.context_length = 0;
}

// Whether the state is inside a suppressed phrase, which any token may serve to dodge.
template <bool kBoost>
VERBEAM_HD bool may_dodge(const ScorerView& scorer, const State& state) {
  return kBoost && scorer.boost.threat(state.boost.node) > 0;
}

// Asks the table each time. CachedLm puts a cache in front of it.
struct DirectLm {
  template <class History>
  VERBEAM_HD WordScore operator()(const ScorerView& scorer, const State& state, History history,
                                  WordId word) const {
    WordScore result = scorer.lm.score(history, state.context_length, word);
    if (word == kUnknownWord) result.log10 += scorer.unknown_lift;
    result.log10 = smaller(result.log10, 0.0f);  // only faulty back-offs give more
    return result;
  }
};

template <class Lm, class History>
VERBEAM_HD void score_with_lm(const ScorerView& scorer, Lm& lm, History history, WordId word,
                              Move& move) {
  const WordScore scored = lm(scorer, move.state, history, word);
  move.state.context_key = scored.next.key;
  move.state.context_length = scored.next.length;
  move.state.score += scorer.weigh(scored.log10);
  move.lm_word = word;
  move.log10 = scored.log10;
}

// The first of the lexicon's entries that the open word spells, or kNoValue.
VERBEAM_HD uint32_t open_entry(const ScorerView& scorer, const State& state) {
  return state.node == kOffTrie ? kNoValue : scorer.lexicon.trie.nodes[state.node].value;
}

// Ends the open word as this entry, or as an unknown word for kNoValue. Returns whether the next
// entry has the same spelling.
template <class Lm, class History>
VERBEAM_HD bool end_word_as(const ScorerView& scorer, Lm& lm, History history, uint32_t index,
                            Move& move) {
  const NodeId node = move.state.node;
  move.entry = kEmptyEntry;
  if (node == kRoot) return false;
  const bool known = index != kNoValue, running = in_run(move.state);
  const Entry entry = known ? scorer.lexicon.entry(index) : Entry{kUnknownWord, 0};
  move.entry = known ? index : kUnknownEntry;
  move.state.node = kRoot;
  move.state.score += (known ? scorer.word_score : scorer.unknown_score) - scorer.estimate(node);
  if (scorer.lm.order && !scorer.lm_scores_tokens) {
    score_with_lm(scorer, lm, history, entry.lm_word, move);
    if (running) forget_context(move.state, kRunContext);
  }
  return entry.homophone_follows;
}

// Calls then(move) for each word that the open one can be: homophones, or one unknown word.
template <class Lm, class History, class Then>
VERBEAM_HD void end_word(const ScorerView& scorer, Lm& lm, History history, const Move& open,
                         Then then) {
  for (uint32_t index = open_entry(scorer, open.state);; ++index) {
    Move move = open;
    const bool more = end_word_as(scorer, lm, history, index, move);
    then(move);
    if (!more) return;
  }
}

// Advances the boost automaton and returns what phrases earn. Gaps are not words.
VERBEAM_HD Score match_phrases(const ScorerView& scorer, State& state, bool boundary,
                               ByteSpan key) {
  const BoostView& boost = scorer.boost;
  const bool ends_word = boundary && state.node != kRoot;
  const Score earned = ends_word ? boost.end_word(state.boost, in_run(state)) : 0;
  for (uint32_t at = 0; at < key.size && state.boost.node != kNoNode; ++at) {
    state.boost.node = boost.advance(state.boost.node, scorer.lexicon.bytes[key.begin + at]);
  }
  if (state.boost.node == kNoNode) state.boost.relieved = 0;
  return earned;
}

// Adds what phrases earn by the token. Returns false if it `needs_phrase` and serves none.
VERBEAM_HD bool match_token(const ScorerView& scorer, State& state, bool boundary,
                            const Token& token, bool needs_phrase) {
  const Score earned = match_phrases(scorer, state, boundary, token.key);
  state.score += earned;
  return !needs_phrase || earned > 0 || scorer.boost.allowance(state.boost.node) != 0;
}

// Whether the open word may end before a token that does not start one.
template <class Past>
VERBEAM_HD Edge edge_before(const LexiconView& lexicon, const Past& past, const State& from,
                            const Token& token) {
  if (!(lexicon.has_unspaced | lexicon.words_end_anywhere) || from.node == kRoot) {
    return Edge::kBound;
  }
  const Edge edge = edge_between(lexicon.tokens[past.last_token()].after, token.before);
  if (edge != Edge::kPlain) return edge;
  return lexicon.words_end_anywhere ? Edge::kPossible : Edge::kBound;
}

// Calls emit(move) for each way in which the state can take the token. There is usually one. There
// are more where words sound alike, a word's end is in doubt or a run may start, and none for a
// token that a run does not take, or a weak one that serves no phrase.
template <bool kBoost, class Lm, class Past, class Emit>
VERBEAM_HD void advance(const ScorerView& scorer, Lm& lm, const Past& past, const State& from,
                        Proposal proposal, Emit emit) {
  const LexiconView& lexicon = scorer.lexicon;
  const Token& token = lexicon.tokens[proposal.token];
  Move base{from, kNoEntry, kNoWord, 0, true};
  base.state.token = proposal.token;
  base.state.score += proposal.score + (token.separates ? scorer.separator_score : 0);

  const bool dodges = may_dodge<kBoost>(scorer, from);
  const bool needs_phrase = kBoost && proposal.weak && !dodges;
  const bool suits_run = proposal.best || dodges;
  const auto history = past.words(kNoWord);
  const auto add_bytes = [&](Move move) {
    move.state.score +=
        scorer.spell(move.state.node, lexicon.bytes + token.key.begin, token.key.size);
    emit(move);
  };
  const auto spell = [&](Move move) {
    const bool running = in_run(move.state);
    if (move.state.node == kRoot && token.key.size) {
      if (suits_run && scorer.allows_runs && past.words(move.lm_word).pop() == kUnknownWord) {
        Move run = move;
        forget_context(run.state, kRunContext);
        run.state.node = kOffTrie;
        if (!running) run.state.score += scorer.run_score;
        add_bytes(run);
      }
      if (running) forget_context(move.state, kNoWord);
    } else if (running && !suits_run) {
      return;
    }
    add_bytes(move);
  };
  const auto admit = [&](Move& move, bool boundary) {
    if (kBoost && !match_token(scorer, move.state, boundary, token, needs_phrase)) return false;
    if (scorer.lm_scores_tokens && token.lm_word != kNoWord) {
      score_with_lm(scorer, lm, history, token.lm_word, move);
      move.state.score += scorer.token_score;
    }
    return true;
  };

  const NodeId node = from.node;
  if (!token.starts_word) {
    Move move = base;
    // Rivals that differ in the words before can then merge, so a stream settles even where speech
    // has no spaces.
    if (node == kOffTrie && !scorer.lm_scores_tokens && !in_run(from) && past.word_is_endless()) {
      forget_context(move.state, kNoWord);
    }
    const Edge edge = edge_before(lexicon, past, from, token);
    if (admit(move, false) &&
        (edge != Edge::kLikely || (kBoost && move.state.boost.node != kNoNode) ||
         lexicon.leads_on(node, token))) {
      spell(move);
    }
    if (edge == Edge::kBound) return;
    // Ending words inside a suppressed phrase would dodge its cost.
    if (kBoost && lexicon.has_unspaced && scorer.boost.threat(move.state.boost.node) > 0) return;
  }
  if (!admit(base, true)) return;
  if (lexicon.spans_separators && node != kOffTrie && lexicon.trie.child(node, ' ') != kNoNode) {
    Move move = base;
    const uint8_t space = ' ';
    move.state.score += scorer.spell(move.state.node, &space, 1);
    spell(move);
  }
  end_word(scorer, lm, history, base, spell);
}

// Calls emit(move) for each way to end the text. There is at least one.
template <bool kBoost, class Lm, class Past, class Emit>
VERBEAM_HD void end_text(const ScorerView& scorer, Lm& lm, const Past& past, const State& from,
                         Emit emit) {
  Move base{from, kNoEntry, kNoWord, 0, true};
  base.state.token = kNoToken;
  if (kBoost) base.state.score += match_phrases(scorer, base.state, true, {});
  end_word(scorer, lm, past.words(kNoWord), base, [&](Move move) {
    if (scorer.lm.order && scorer.lm.end_word != kUnknownWord) {
      const WordScore end = lm(scorer, move.state, past.words(move.lm_word), scorer.lm.end_word);
      move.state.score += scorer.weigh(end.log10);
    }
    emit(move);
  });
}

}  // namespace verbeam

// The beam search of one utterance, for RNN-T and TDT.
//
// The model's likeliest token costs nothing, and any other its negative log-probability. So the
// greedy path is the best until the scorer leads away from it. Were every token to pay, paths with
// fewer would gain, and at times the empty one would win. Were the others to pay only their lag
// behind the likeliest, a model that has lost its way would say any boosted phrase for a trifle.
//
// Each hypothesis waits at a frame. In a round:
//
//  1. Those at the earliest frame are due, and the model joins that frame with their predictions.
//  2. Each takes each token that survives pruning, for the likeliest duration; trying the others
//     mends no more words. A blank lasts at least a frame.
//  3. Until a hypothesis has a letter, it takes one only if the likeliest token has one, and then
//     it must. So a text is empty only if the greedy one is. Where the likeliest is the blank, no
//     word starts with a token that survives only for boosting's sake.
//  4. Of the hypotheses with one frame, one future in the scorer and the same last few tokens, the
//     best stays. Then all are pruned together, whatever their frames.
//
// After an unusual token a model may fall silent for the rest of a sentence, and an LM would reward
// that. So one hypothesis, the guide, takes only likeliest tokens and escapes pruning, and any
// other that stays silent through two of its words is dropped. A better one that the model can
// hardly tell from the guide takes over from it.
//
// Away from the guide a model may lose its way, and then any phrase comes cheap, again and again.
// So however much its phrases gain, a hypothesis may spend only so much on them before it rejoins
// the guide. Nor may one that lags the guide talk on by itself, in search of a phrase.
//
// No round depends on later frames, so the chunking changes no result.
#pragma once

#include "search/beam.h"
#include "search/setup.h"
#include "search/transducer/model.h"
#include "search/transducer/predictions.h"

namespace verbeam::transducer {

// The pruned output of one join.
struct Choices {
  std::vector<Survivor> tokens;  // best first
  Score likeliest;               // the log-probability of the first
  uint32_t duration;             // the likeliest, in frames; 0 for RNN-T
};

struct Plan : Setup {
  size_t nbest;
  Score margin_of_last;  // how far the beam reaches below the last of the n best
};

// A copy goes on by itself.
class Search {
 public:
  // The plan and the facts must outlast it.
  Search(const Plan& plan, const ModelFacts& facts);

  const Plan& plan() const { return *plan_; }
  Beam& beam() { return beam_; }
  // The earliest frame at which a hypothesis waits. A round needs it to be under beam().frames.
  uint32_t frame() const { return frame_; }
  // What pruning must leave of a join's logits.
  PruneRule prune_rule() const;

  // Starts a round: gives the different predictions that are due, and adds to `unknown` those that
  // the model must work out first.
  std::span<Prediction* const> due(std::vector<Prediction*>& unknown);
  // Ends it, with the choices for each of those.
  void take(std::span<const Choices> choices);

  // See keep_best_ending(). The predictor goes on from the text that is kept.
  void flush();
  // No more frames will come. Only the beam is then of use.
  void end();

 private:
  // What a hypothesis has besides the scorer's state.
  struct Place {
    uint32_t frame = 0;
    uint32_t symbols = 0;  // taken in that frame
    uint64_t recent = 0;   // its last tokens
    bool has_letter = false;

    bool operator==(const Place&) const = default;
  };
  // How far a hypothesis has gone without the guide.
  struct Detour {
    Score cost = 0;      // of its tokens in phrases
    uint32_t words = 0;  // since the guide's last token
  };
  struct Track {
    Place place;
    Detour detour;
    std::shared_ptr<Prediction> prediction;
    uint32_t join = 0;  // its index among the due predictions
  };
  struct Guide {
    uint32_t index = 0;
    // One past the frames of its last two words, the earlier first. 0 for none.
    uint32_t word_starts[2] = {};
    uint32_t last_in_beam = 0;  // a frame
  };
  struct Candidate {
    Move move;
    Place place;
    Detour detour;
    uint32_t from;
    bool guides;
    Score margin = 0;  // of its token over the best that spells something else
    uint64_t future = 0, key = 0;
  };

  template <bool kBoost>
  void take(std::span<const Choices> choices);
  template <bool kBoost>
  void expand(uint32_t from, const Choices& choices);
  template <bool kBoost>
  void offer(const Candidate& candidate);
  template <bool kBoost>
  void select();
  bool strays(const Candidate& candidate) const;
  void choose_guide(const Candidate& guide);
  void note_guides_word(Survivor token);
  void advance_beam();
  void cut_durations();
  Place place_after(Place place, uint32_t token, uint32_t duration) const;
  Score margin_of(Survivor token, const Choices& choices) const;

  const Plan* plan_;
  const ModelFacts* facts_;
  Beam beam_;
  std::vector<Track> tracks_;  // one for each hypothesis
  Predictions predictions_;
  Guide guide_;
  uint32_t frame_ = 0;
  // Of the round.
  std::vector<Prediction*> due_;
  std::vector<Candidate> candidates_;
  Score top_ = 0;
};

}  // namespace verbeam::transducer

#include "biasing/gain.h"

#include <algorithm>
#include <cmath>

#include "base/utf8.h"

namespace verbeam {
namespace {

// A phrase earns the least of three amounts. One is fixed.
constexpr float kMostGain = 10;
// One grows with its rarity: the models already expect a common phrase as often as a list would.
constexpr float kCommonLog10 = -3;
constexpr float kGainPerDecade = 5;
// One grows with its length: a few sounds turn up anywhere by chance.
constexpr float kChanceSounds = 2.75f;
constexpr float kGainPerSound = 5;

// The acoustic model doubts a rare word too. With the LM's own lift, each factor of ten under an
// ordinary word is made up by this much, down to the rarest.
constexpr float kLiftPerDecade = 2;
constexpr float kRarestLog10 = -6.5f;

// Each unit of weight past 1 earns at least this, because the user has asked for it.
constexpr float kLeastGainPerWeight = 2;
constexpr float kLossPerWeight = 10.5f;

// The longer the list, the less likely each phrase is, so past this length the gains fade.
constexpr float kShortList = 100;

// Weak tokens cost time, and are seldom needed: at weight 1 only a short list reaches any.
constexpr float kUsualReach = 3;
constexpr float kReachPerWeight = 7;

// A gap between words counts for half, and a character of Chinese, Japanese or Korean is a
// syllable.
float sounds_in(std::string_view key) {
  constexpr char32_t kFirstSyllabic = 0x2e80;
  float sounds = 0;
  while (!key.empty()) {
    const char32_t c = utf8::pop(key);
    sounds += c == ' ' ? 0.5f : c < kFirstSyllabic ? 1 : 3;
  }
  return sounds;
}

}  // namespace

Gains::Gains(const WordScores& scores, const Rarity& rarity, size_t phrase_count)
    : rarity_(rarity),
      lift_per_decade_(scores.lm.order && !scores.lm_scores_tokens
                           ? std::max(0.0f, kLiftPerDecade - scores.lm_weight)
                           : 0),
      decades_(std::log10(std::max(1.0f, static_cast<float>(phrase_count) / kShortList))) {}

float Gains::of(std::string_view key, float weight) const {
  if (weight < 0) return weight * kLossPerWeight;
  return std::max(weight * at_weight_one(key), (weight - 1) * kLeastGainPerWeight);
}

float Gains::reach(float gain, float weight) const {
  const float reach = kUsualReach * (1 - decades_) + kReachPerWeight * (std::abs(weight) - 1);
  return std::clamp(reach, 0.0f, std::abs(gain));
}

float Gains::at_weight_one(std::string_view key) const {
  const float log10 = std::max(rarity_.log10(key), kRarestLog10);
  const float least = std::min({kMostGain, kGainPerDecade * (kCommonLog10 - log10),
                                kGainPerSound * (sounds_in(key) - kChanceSounds)});
  const float lift = lift_per_decade_ * (kOrdinaryLog10 - log10);
  return (std::max(least, 0.0f) + std::max(lift, 0.0f)) / (1 + decades_);
}

}  // namespace verbeam

#include "text/format/context_model.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lm/language_model.h"

namespace verbeam::formatting {
namespace {

double log_chance(const LanguageModel& lm, std::span<const std::string_view> words, bool begins,
                  bool ends) {
  std::string sentence;
  for (const std::string_view word : words) (sentence += word) += ' ';
  return lm.score(sentence, begins, ends) * std::numbers::ln10;
}

}  // namespace

float ContextModel::fit(std::span<const std::string_view> words, size_t place, bool begins,
                        bool ends) const {
  const double whole = log_chance(*lm, words, begins, ends);
  if (place == 0 || place == words.size()) return static_cast<float>(whole);
  const double parted = log_chance(*lm, words.first(place), begins, true) +
                        log_chance(*lm, words.subspan(place), true, ends);
  return static_cast<float>(std::max(whole, parted) +
                            std::log1p(std::exp(-std::abs(whole - parted))));
}

float ContextModel::chance_of_ending(std::span<const std::string_view> words, bool begins) const {
  return static_cast<float>(
      std::exp(log_chance(*lm, words, begins, true) - log_chance(*lm, words, begins, false)));
}

size_t MarkQuestions::ask(std::vector<std::string_view> words, size_t at) {
  questions_.push_back({std::move(words), at, {}});
  return questions_.size() - 1;
}

void MarkQuestions::add_windows(std::vector<Window>& windows) {
  for (Question& question : questions_) {
    question.decisions.resize(question.words.size());
    windows.push_back({question.words, question.decisions.data()});
  }
}

MarkQuestions::Chances MarkQuestions::answer(size_t question, size_t earlier) const {
  const Question& asked = questions_[question];
  if (earlier > asked.at) return {0, 0};
  if (asked.decisions.empty()) return {0.25f, 0.25f};
  const Decision& decision = asked.decisions[asked.at - earlier];
  float odds[kHeadMarks], total = 0;
  for (int mark = 0; mark < kHeadMarks; ++mark)
    total += odds[mark] = std::exp(-decision.mark_costs[mark] / kCostsANat);
  return {odds[1] / total, (odds[2] + odds[3]) / total};
}

}  // namespace verbeam::formatting

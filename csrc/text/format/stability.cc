#include "text/format/stability.h"

#include <algorithm>
#include <cmath>

#include "base/ascii.h"
#include "text/format/pauses.h"

namespace verbeam::formatting {
namespace {

// With n words after it, a mark must win by this many nats divided by n squared.
constexpr float kMarkMargin = 36;
// A word may open a written form unless it is plain by this many nats. Within the second margin,
// the tagger's next choice of a shape may still win.
constexpr float kOpeningMargin = 4, kShapeMargin = 2;
// So many plain words close a written form: "to", "out of" and "and a" may lead to more of it.
constexpr size_t kClosingWords = 3;
// A silence tells as much as a word for each of these seconds that it lasts.
constexpr float kSecondsAWord = 0.4f;

// The best two of the marks head, with what the pause adds.
struct MarkChoice {
  MarkChoice(const PassageWord& word, const Decision& decision) {
    float best = INFINITY, second = INFINITY;
    for (int mark = 0; mark < kHeadMarks; ++mark) {
      const float cost =
          decision.mark_costs[mark] / kCostsANat - (mark ? pause_bonus(word.pause, mark >= 2) : 0);
      second = std::min(second, std::max(cost, best));
      if (cost < best) best = cost, ends_sentence = mark >= 2;
    }
    margin = second - best;
  }

  float margin;
  bool ends_sentence = false;
};

std::vector<Decision> decisions_of(const Network* network, std::span<const std::string_view> keys) {
  std::vector<Decision> decisions(network ? keys.size() : 0);
  const Window window{keys, decisions.data()};
  if (network) network->run({&window, 1}, 1);
  return decisions;
}

enum class Role : uint8_t {
  kPlain,
  kInForm,    // it is, or may become, part of a written form
  kDoubtful,  // and the tagger is unsure of which
};

std::vector<Role> roles_of(std::span<PassageWord> words, std::span<const Decision> decisions,
                           const Grammar* grammar) {
  std::vector<Role> roles(words.size(), Role::kPlain);
  if (grammar) {
    for (const Candidate& candidate : HeardPassage(words, *grammar, true).candidates) {
      std::fill(roles.begin() + candidate.first, roles.begin() + candidate.last, Role::kInForm);
    }
    for (size_t i = 0; i < words.size(); ++i) {
      const bool counts = has_digit(words[i].key) || grammar->is_number_word(words[i].key);
      // "a" and "and" are number words only beside others.
      if (counts && !grammar->is_function_word(words[i].key)) roles[i] = Role::kInForm;
    }
  }
  const auto has_shapes = [](const Decision& d) { return d.span_costs[0] != kImpossible; };
  const bool by_shape = std::ranges::any_of(decisions, has_shapes);
  // Labels are the model's own, and the commonest on other words is that of a plain one.
  std::vector<int16_t> labels;
  for (size_t i = 0; i < words.size(); ++i) {
    if (roles[i] == Role::kPlain)
      labels.push_back(by_shape ? decisions[i].spans[0] : decisions[i].tags[0]);
  }
  if (labels.empty()) return roles;
  const int16_t plain = std::ranges::max(
      labels, {}, [&](int16_t label) { return std::ranges::count(labels, label); });
  for (size_t i = 0; i < words.size(); ++i) {
    const Decision& decision = decisions[i];
    if ((by_shape ? decision.spans[0] : decision.tags[0]) != plain) roles[i] = Role::kInForm;
    const float margin = decision.span_costs[0] / kCostsANat;
    if (by_shape && margin < kOpeningMargin) roles[i] = Role::kInForm;
    if (by_shape && margin < kShapeMargin) roles[i] = Role::kDoubtful;
  }
  return roles;
}

// Whether plain words that are no guesses have closed any form that the word may be part of.
bool is_closed(std::span<const Role> roles, size_t at, size_t heard) {
  const bool before_form = at + 1 < roles.size() && roles[at + 1] != Role::kPlain;
  if (roles[at] == Role::kPlain && !before_form) return true;
  size_t plain = 0, least = 0;
  for (size_t i = at; i < heard; ++i) {
    if (roles[i] == Role::kDoubtful) least = std::max(least, i + 1 + kLookahead);
    plain = roles[i] == Role::kPlain ? plain + 1 : 0;
    if (plain == kClosingWords) return heard >= least;
  }
  return false;
}

}  // namespace

size_t stable_end(const Formatter& formatter, const Text& text, size_t heard, size_t guessed) {
  const float silence = text.origins[guessed - 1].pause;
  const Grammar* grammar = formatter.language ? &formatter.language->grammar() : nullptr;
  Passage passage(text.text, text.origins, 0, grammar);
  if (grammar && formatter.rewriter) passage.split_hyphens();
  const auto before = [](std::span<PassageWord> words, size_t token) {
    return static_cast<size_t>(
        std::ranges::lower_bound(words, token, {}, &PassageWord::first_token) - words.begin());
  };
  // Only the last words can be in question.
  size_t end = std::max(text.frozen, heard - std::min(heard, kFormLookahead));
  std::span<PassageWord> words = passage.words;
  words = words.subspan(before(words, end - std::min(end, kContext)));
  if (words.empty()) return end;

  std::vector<std::string_view> keys;
  for (const PassageWord& word : words) keys.push_back(word.key);
  const bool marks_apart = formatter.heads && formatter.marks_network;
  const bool needs_network = formatter.rewriter || (formatter.heads && !marks_apart);
  const std::vector<Decision> shapes =
      decisions_of(needs_network ? formatter.network.get() : nullptr, keys);
  const std::vector<Decision> marks =
      marks_apart ? decisions_of(formatter.marks_network.get(), keys) : shapes;

  const float quiet = std::max(silence - kFluentPause, 0.f) / kSecondsAWord;
  const size_t heard_words = before(words, heard), said_words = before(words, guessed);
  const std::vector<Role> roles = formatter.rewriter
                                      ? roles_of(words.first(said_words), shapes, grammar)
                                      : std::vector<Role>(said_words, Role::kPlain);
  for (size_t at = before(words, end); at < heard_words; ++at) {
    const PassageWord& word = words[at];
    const bool is_last = at + 1 == said_words;
    const float context = static_cast<float>(said_words - 1 - at) + quiet;
    // An n-gram search gives no margins.
    bool stable = context >= (formatter.hyper_string ? kLookahead : 1);
    if (formatter.heads && formatter.punctuation && !word.marked()) {
      const MarkChoice choice(word, marks[at]);
      // A silence that goes on speaks more and more for a sentence's end.
      stable &= context >= kLookahead || (choice.margin * context * context >= kMarkMargin &&
                                          (choice.ends_sentence || !is_last));
    }
    if (!stable || !is_closed(roles, at, heard_words)) return word.first_token;
  }
  return heard;
}

}  // namespace verbeam::formatting

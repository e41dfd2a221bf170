#include "text/format/formatter.h"

#include <algorithm>
#include <cmath>

#include "base/ascii.h"
#include "base/thread_pool.h"
#include "text/format/dictation.h"
#include "text/format/disfluencies.h"
#include "text/format/pauses.h"
#include "text/tagger/windows.h"

namespace verbeam::formatting {
namespace {

constexpr std::string_view kHeadMarkNames("\0,.?", kHeadMarks);
constexpr size_t kTextsATask = 16;

char choose_mark(const PassageWord& word, bool must_end) {
  if (word.mark_cost >= kNoMarkCost) return 0;
  int best = 0;
  float best_cost = must_end ? INFINITY : word.style->mark_costs[0] / kCostsANat;
  for (int mark = must_end ? 2 : 1; mark < kHeadMarks; ++mark) {
    const float cost = word.style->mark_costs[mark] / kCostsANat -
                       pause_bonus(word.pause, mark >= 2) + word.mark_cost;
    if (cost < best_cost) best = mark, best_cost = cost;
  }
  return kHeadMarkNames[best];
}

bool is_live(const Text& text) { return text.frozen > 0 || text.open_ended; }

const Grammar* grammar_of(const Formatter& formatter) {
  return formatter.language ? &formatter.language->grammar() : nullptr;
}

// One text on its way: it is read, the networks fill its windows, and it is written.
class Draft {
 public:
  // `state` is that of the text as it was given, if it has been revised since.
  Draft(const Formatter& formatter, Text& text, std::optional<WrittenState> state)
      : formatter_(formatter),
        text_(text),
        passage_(text.text, text.origins, text.frozen, grammar()),
        state_(state ? *state : written_state(passage_, formatter, is_live(text))) {
    if (formatter.casing && !finished() && passage_.is_all_capitals()) passage_.lower_case();
    if (formatter.replacements)
      formatter.replacements->apply(passage_, count_said(passage_.words, text), grammar(),
                                    text.open_ended);
    if (grammar()) {
      if (formatter.rewriter) passage_.split_hyphens();
      hearing_ = HeardPassage(passage_.words, *grammar(),
                              formatter.rewriter && formatter.rewriter->uses_grammar());
    }
    cut_windows();
  }

  // For the formatter's network, and for its marks network.
  const Windows& windows(bool for_marks) const { return for_marks ? mark_windows_ : windows_; }

  void write() {
    for (size_t i = 0; i < passage_.words.size(); ++i) {
      PassageWord& word = passage_.words[i];
      word.decision = windows_.decision(i);
      word.style = formatter_.marks_network ? mark_windows_.decision(i) : word.decision;
    }
    if (formatter_.rewriter) rewrite();
    if (uses_heads()) apply_heads();
    if (formatter_.hyper_string && !finished()) {
      formatter_.hyper_string->search(passage_, formatter_.casing, text_.open_ended);
      for (PassageWord& word : passage_.words) word.mark = formatter_.punctuation ? word.mark : 0;
    }
    if (formatter_.casing && !finished()) capitalize_sentences();
    capitalize_openings();
    if (!text_.origins.empty()) text_.origins = passage_.trace(text_.origins);
    text_.text = passage_.write();
  }

 private:
  const Grammar* grammar() const { return grammar_of(formatter_); }
  bool finished() const { return state_ == WrittenState::kFinished; }
  bool uses_heads() const { return formatter_.heads && !finished(); }

  void cut_windows() {
    if (!formatter_.rewriter && !uses_heads()) return;
    keys_.reserve(passage_.words.size());
    for (const PassageWord& word : passage_.words) keys_.push_back(word.key);
    const auto always = [](size_t, size_t) { return true; };
    const auto has_choices = [this](size_t first, size_t last) {
      const auto& all = hearing_.candidates;
      const size_t from = first - std::min(first, kLongestSpan);
      const auto begin = std::ranges::lower_bound(all, from, {}, &Candidate::first);
      const auto end = std::ranges::lower_bound(all, last, {}, &Candidate::first);
      return std::any_of(begin, end,
                         [&](const Candidate& c) { return c.last > first && !c.certain; });
    };
    const bool marks_apart = formatter_.marks_network != nullptr;
    if (uses_heads() && marks_apart)
      mark_windows_ = {keys_, formatter_.marks_network->reach(), always};
    if ((uses_heads() && !marks_apart) ||
        (formatter_.rewriter && !formatter_.rewriter->uses_grammar())) {
      windows_ = {keys_, formatter_.network->reach(), always};
    } else if (formatter_.rewriter) {
      windows_ = {keys_, formatter_.network->reach(), has_choices};
    }
  }

  void rewrite() {
    std::span<ExplainedWord> columns;
    if (text_.explanation) {
      for (const PassageWord& word : passage_.words) {
        text_.explanation->push_back({std::string(word.text), "<SELF>", "<SELF>", "PLAIN"});
      }
      columns = *text_.explanation;
    }
    const Conventions* locale = formatter_.conventions;
    const WritingStyle style{
        formatter_.casing, formatter_.casing && formatter_.heads ? &*formatter_.heads : nullptr,
        state_, locale && locale->differs_from_grammar() ? locale : nullptr, is_live(text_)};
    if (grammar() && !text_.origins.empty()) {
      const std::vector<const char*> kinds = grammar()->private_numbers(hearing_.words);
      for (size_t i = 0; i < kinds.size(); ++i) passage_.words[i].private_kind = kinds[i];
    }
    formatter_.rewriter->rewrite(passage_, hearing_, style, columns);
  }

  // Another case would make another unit of "5 m" or "5mw".
  bool may_be_symbol(const PassageWord& word) const {
    if (is_digit(word.key.front())) return true;
    if (&word == passage_.words.data() || word.key.size() > 2) return false;
    const PassageWord& before = *(&word - 1);
    return !before.spelled && !before.has_mark && is_digit(before.key.back()) &&
           !(grammar() && grammar()->is_function_word(word.key));
  }

  // The "(b)" of a dictated list or clause is not its "(B)".
  bool is_item_letter(const PassageWord& word) const {
    return formatter_.commands && word.key.size() == 1 && (word.lead == "(" || word.lead == "[") &&
           word.trail.find_first_of(")]") == 0;
  }

  void apply_heads() {
    for (PassageWord& word : passage_.words) {
      if (word.frozen) continue;
      const int wanted = word.style->cases[0];
      if (formatter_.casing && !word.spelled && !may_be_symbol(word) && !is_item_letter(word) &&
          !word.has_capital && wanted != kLower && !is_address(word.text) &&
          !(word.boosted && wanted == kMixed)) {
        word.text = passage_.keep(formatter_.heads->spell(word.text, word.key, *word.style));
        word.has_capital = true;
      }
      if (formatter_.punctuation && !word.marked() && !word.unbroken) {
        word.mark = choose_mark(word, &word == &passage_.words.back() && !text_.open_ended);
      }
    }
  }

  void capitalize(PassageWord& word) {
    if (word.frozen || word.has_capital || is_address(word.text) || is_item_letter(word)) return;
    // A replacement such as "going to" takes a sentence's capital, and one such as "npm" does not.
    if (word.replaced && !(formatter_.language && formatter_.language->rank_of(word.key))) return;
    word.text = passage_.keep(letters::capital(word.text));
  }

  void capitalize_sentences() {
    bool opens = true;
    for (PassageWord& word : passage_.words) {
      if (opens) capitalize(word);
      opens = word.ends_sentence || word.mark == '.' || word.mark == '?';
    }
  }

  // Those that a revision has asked for.
  void capitalize_openings() {
    if (text_.origins.empty()) return;
    size_t next_token = 0;
    for (PassageWord& word : passage_.words) {
      if (word.first_token >= next_token && text_.origins[word.first_token].opens_sentence)
        capitalize(word);
      next_token = word.last_token + 1;
    }
  }

  const Formatter& formatter_;
  Text& text_;
  Passage passage_;
  WrittenState state_;
  HeardPassage hearing_;
  std::vector<std::string_view> keys_;
  Windows windows_, mark_windows_;
};

template <class Work>
void for_each_text(size_t count, int threads, const Work& work) {
  const size_t share = std::clamp<size_t>(count / (8 * threads), 1, kTextsATask);
  parallel_for((count + share - 1) / share, threads, [&](size_t task) {
    for (size_t i = task * share; i < std::min(count, (task + 1) * share); ++i) work(i);
  });
}

template <class SomeRevision>
void revise(const Formatter& formatter, std::span<Text> texts, int threads) {
  std::vector<std::optional<SomeRevision>> revisions(texts.size());
  for_each_text(texts.size(), threads,
                [&](size_t i) { revisions[i].emplace(formatter, texts[i]); });
  if (const auto& network = formatter.context.marks) {
    std::vector<Window> windows;
    for (auto& revision : revisions) revision->questions.add_windows(windows);
    if (!windows.empty()) network->run(windows, threads);
  }
  for_each_text(texts.size(), threads, [&](size_t i) {
    revisions[i]->write();
    revisions[i].reset();
  });
}

}  // namespace

size_t count_said(std::span<const PassageWord> words, const Text& text) {
  if (!text.padding) return words.size();
  return std::ranges::lower_bound(words, text.origins.size() - text.padding, {},
                                  &PassageWord::first_token) -
         words.begin();
}

void Formatter::format(std::span<Text> texts, int threads) const {
  std::vector<std::optional<WrittenState>> states(texts.size());
  if (drops_fillers || commands) {
    for_each_text(texts.size(), threads, [&](size_t i) {
      const Text& text = texts[i];
      const Passage given(text.text, text.origins, text.frozen, grammar_of(*this));
      states[i] = written_state(given, *this, is_live(text));
    });
  }
  if (drops_fillers) revise<Disfluencies>(*this, texts, threads);
  if (commands) revise<Dictation>(*this, texts, threads);

  std::vector<std::optional<Draft>> drafts(texts.size());
  for_each_text(texts.size(), threads,
                [&](size_t i) { drafts[i].emplace(*this, texts[i], states[i]); });
  for (const bool for_marks : {false, true}) {
    std::vector<Window> windows;
    for (const std::optional<Draft>& draft : drafts) {
      std::ranges::copy(draft->windows(for_marks).windows(), std::back_inserter(windows));
    }
    if (!windows.empty()) (for_marks ? marks_network : network)->run(windows, threads);
  }
  for_each_text(texts.size(), threads, [&](size_t i) {
    drafts[i]->write();
    drafts[i].reset();
  });
}

}  // namespace verbeam::formatting

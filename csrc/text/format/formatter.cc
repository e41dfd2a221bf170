#include "text/format/formatter.h"

#include <algorithm>
#include <cmath>

#include "base/thread_pool.h"
#include "text/format/pauses.h"
#include "text/tagger/windows.h"

namespace verbeam::formatting {
namespace {

constexpr std::string_view kHeadMarkNames("\0,.?", kHeadMarks);
constexpr size_t kTextsATask = 16;

char choose_mark(const Word& word, bool must_end) {
  int best = 0;
  float best_cost = must_end ? INFINITY : word.style->mark_costs[0] / kCostsANat;
  for (int mark = must_end ? 2 : 1; mark < kHeadMarks; ++mark) {
    const float cost =
        word.style->mark_costs[mark] / kCostsANat - pause_bonus(word.pause, mark >= 2);
    if (cost < best_cost) best = mark, best_cost = cost;
  }
  return kHeadMarkNames[best];
}

void capitalize_sentences(Passage& passage) {
  bool opens = true;
  for (Word& word : passage.words) {
    if (opens && !word.frozen && !word.has_capital && !is_address(word.text)) {
      word.text = passage.keep(letters::capital(word.text));
    }
    opens = word.ends_sentence || word.mark == '.' || word.mark == '?';
  }
}

// "12", "FBI", "example.com"
bool looks_rewritten(const Word& word) {
  return word.text.find_first_of("0123456789.@") != word.text.npos ||
         (word.has_capital && letters::capital(word.key) != word.text);
}

// One text on its way: it is read, the networks fill its windows, and it is written.
class Job {
 public:
  Job(const Formatter& formatter, Text& text)
      : formatter_(formatter),
        text_(text),
        passage_(text.text, text.origins, text.frozen, grammar()) {
    // Within its own marks the search prunes differently, and might find more.
    finished_ = !live() && passage_.finished(formatter.hyper_string && !formatter.casing);
    finished_ |= !live() && formatter.rewriter && has_its_one_part();
    if (formatter.casing && !finished_ && passage_.shouts()) passage_.lower_case();
    if (grammar()) {
      if (formatter.rewriter) passage_.split_hyphens();
      hearing_ = Hearing(passage_.words, *grammar(),
                         formatter.rewriter && formatter.rewriter->uses_grammar());
    }
    cut_windows();
  }

  // For the formatter's network, and for its marks network.
  const Windows& windows(bool for_marks) const { return for_marks ? mark_windows_ : windows_; }

  void write() {
    for (size_t i = 0; i < passage_.words.size(); ++i) {
      Word& word = passage_.words[i];
      word.decision = windows_.decision(i);
      word.style = formatter_.marks_network ? mark_windows_.decision(i) : word.decision;
    }
    if (formatter_.rewriter) rewrite();
    if (uses_heads()) apply_heads();
    if (formatter_.hyper_string && !finished_) {
      formatter_.hyper_string->search(passage_, formatter_.casing, text_.open_ended);
      for (Word& word : passage_.words) word.mark = formatter_.punctuation ? word.mark : 0;
    }
    if (formatter_.casing && !finished_) capitalize_sentences(passage_);
    if (!text_.origins.empty()) text_.origins = passage_.trace(text_.origins);
    text_.text = passage_.write();
  }

 private:
  const Grammar* grammar() const {
    return formatter_.language ? &formatter_.language->grammar() : nullptr;
  }
  bool live() const { return text_.frozen > 0 || text_.open_ended; }
  bool uses_heads() const { return formatter_.heads && !finished_; }

  // With marks or capitals off, whether the text has the other of the two already.
  bool has_its_one_part() const {
    const std::vector<Word>& words = passage_.words;
    if (formatter_.punctuation == formatter_.casing || words.empty()) return false;
    if (formatter_.punctuation) return passage_.has_its_marks();
    // A first capital says little. The tagger reads the text as before unless it is rewritten.
    return !passage_.starts_small() && std::ranges::any_of(words, &Word::has_capital) &&
           std::ranges::any_of(words, looks_rewritten) && !passage_.shouts();
  }

  void cut_windows() {
    if (!formatter_.rewriter && !uses_heads()) return;
    keys_.reserve(passage_.words.size());
    for (const Word& word : passage_.words) keys_.push_back(word.key);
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
      for (const Word& word : passage_.words) {
        text_.explanation->push_back({std::string(word.text), "<SELF>", "<SELF>", "PLAIN"});
      }
      columns = *text_.explanation;
    }
    // Without marks or capitals, the formatter's own output does not look finished.
    const bool finishes = formatter_.punctuation && formatter_.casing;
    const WritingStyle style{formatter_.casing,
                             formatter_.casing && formatter_.heads ? &*formatter_.heads : nullptr,
                             finished_, finished_ || (!finishes && !live())};
    if (grammar() && !text_.origins.empty()) {
      const std::vector<const char*> kinds = grammar()->private_numbers(hearing_.words);
      for (size_t i = 0; i < kinds.size(); ++i) passage_.words[i].private_kind = kinds[i];
    }
    formatter_.rewriter->rewrite(passage_, hearing_, style, columns);
  }

  // Another case would make another unit of "5 m" or "5mw".
  bool may_be_symbol(const Word& word) const {
    if (is_digit(word.key.front())) return true;
    if (&word == passage_.words.data() || word.key.size() > 2) return false;
    const Word& before = *(&word - 1);
    return !before.spelled && !before.has_mark && is_digit(before.key.back()) &&
           !(grammar() && grammar()->is_function_word(word.key));
  }

  void apply_heads() {
    for (Word& word : passage_.words) {
      if (word.frozen) continue;
      const int wanted = word.style->cases[0];
      if (formatter_.casing && !word.spelled && !may_be_symbol(word) && !word.has_capital &&
          wanted != kLower && !is_address(word.text) && !(word.boosted && wanted == kMixed)) {
        word.text = passage_.keep(formatter_.heads->spell(word.text, word.key, *word.style));
        word.has_capital = true;
      }
      if (formatter_.punctuation && !word.marked() && !word.unbroken) {
        word.mark = choose_mark(word, &word == &passage_.words.back() && !text_.open_ended);
      }
    }
  }

  const Formatter& formatter_;
  Text& text_;
  Passage passage_;
  Hearing hearing_;
  std::vector<std::string_view> keys_;
  Windows windows_, mark_windows_;
  bool finished_ = false;
};

}  // namespace

void Formatter::format(std::span<Text> texts, int threads) const {
  std::vector<std::optional<Job>> jobs(texts.size());
  const auto for_each_text = [&](const auto& work) {
    const size_t share = std::clamp<size_t>(texts.size() / (8 * threads), 1, kTextsATask);
    parallel_for((texts.size() + share - 1) / share, threads, [&](size_t task) {
      for (size_t i = task * share; i < std::min(texts.size(), (task + 1) * share); ++i) work(i);
    });
  };
  for_each_text([&](size_t i) { jobs[i].emplace(*this, texts[i]); });
  for (const bool for_marks : {false, true}) {
    std::vector<Window> windows;
    for (const std::optional<Job>& job : jobs) {
      std::ranges::copy(job->windows(for_marks).windows(), std::back_inserter(windows));
    }
    if (!windows.empty()) (for_marks ? marks_network : network)->run(windows, threads);
  }
  for_each_text([&](size_t i) {
    jobs[i]->write();
    jobs[i].reset();
  });
}

}  // namespace verbeam::formatting

#include "text/format/formatter.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/thread_pool.h"
#include "text/format/number_words.h"
#include "text/format/pauses.h"
#include "text/tagger/windows.h"

namespace verbeam::formatting {
namespace {

// Each look but the last rewrites some words, and real text settles in two or three.
constexpr int kMostLooks = 16;
constexpr std::string_view kHeadMarkNames("\0,.?", kHeadMarks);
constexpr size_t kTextsATask = 16;

char choose_mark(const Word& word, bool must_end) {
  int best = 0;
  float best_cost = must_end ? INFINITY : word.decision->mark_costs[0] / kCostsANat;
  for (int mark = must_end ? 2 : 1; mark < kHeadMarks; ++mark) {
    const float cost =
        word.decision->mark_costs[mark] / kCostsANat - pause_bonus(word.pause, mark >= 2);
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

// One text on its way. What a model makes of a word depends on how its neighbours are written, so
// a text is looked at again until it stops changing: that is why formatting twice changes nothing.
class Job {
 public:
  Job(const Formatter& formatter, Text& text) : formatter_(formatter), text_(text) {}

  bool done() const { return done_; }
  const std::vector<Window>& wanted() const { return wanted_; }

  // Goes on until the text is done or the network must fill `wanted()`.
  void advance() {
    if (passage_) write();
    while (!done_) {
      read();
      if (!wanted_.empty()) return;
      write();
    }
  }

 private:
  bool live() const { return text_.frozen > 0 || text_.open_ended; }

  void read() {
    Passage& passage = passage_.emplace(text_.text, text_.origins, text_.frozen);
    // Within its own marks the search prunes differently, and might find more.
    finished_ = !live() && passage.finished(formatter_.hyper_string && !formatter_.casing);
    if (formatter_.casing && !finished_ && passage.shouts()) passage.lower_case();
    if (formatter_.language) {
      if (formatter_.rewriter) passage.split_hyphens(is_number_word);
      link_numbers(passage.words);
    }
    if (formatter_.rewriter || (formatter_.heads && !finished_)) {
      const bool skims = finished_ && formatter_.language;
      windows_.assign(passage, skims ? invites_rewriting : nullptr, wanted_);
    }
  }

  void write() {
    wanted_.clear();
    Passage& passage = *passage_;
    const bool heads = formatter_.heads && !finished_;
    const Casing* casing = heads && formatter_.casing ? &*formatter_.heads : nullptr;
    bool rewritten = false;
    if (formatter_.rewriter) {
      std::vector<Word> spoken;
      std::vector<FinalTag> tags;
      if (text_.explanation) spoken = passage.words;
      rewritten =
          formatter_.rewriter->rewrite(passage, casing, text_.explanation ? &tags : nullptr);
      if (text_.explanation) explain(spoken, tags);
    }
    if (heads) apply_heads(casing);
    if (formatter_.hyper_string && !finished_) {
      formatter_.hyper_string->search(passage, formatter_.casing, text_.open_ended);
      for (Word& word : passage.words) word.mark = formatter_.punctuation ? word.mark : 0;
    }
    if (formatter_.casing && !finished_) capitalize_sentences(passage);

    std::string written = passage.write();
    if (!text_.origins.empty()) text_.origins = passage.trace(text_.origins);
    passage_.reset();
    // New marks can part a span that was refused as a whole, so any change calls for another look.
    const bool changed = rewritten || (formatter_.rewriter && written != text_.text);
    done_ = !changed || live() || ++looks_ == kMostLooks;
    text_.text = std::move(written);
    if (done_) windows_ = {};
  }

  void apply_heads(const Casing* casing) {
    for (Word& word : passage_->words) {
      if (word.frozen) continue;
      if (casing && !word.spelled && !word.has_capital && word.decision->cases[0] != kLower &&
          !is_address(word.text) && !(word.boosted && word.decision->cases[0] == kMixed)) {
        word.text = passage_->keep(casing->spell(word.text, word.key, *word.decision));
        word.has_capital = true;
      }
      if (formatter_.punctuation && !word.marked() && !word.unbroken) {
        word.mark = choose_mark(word, &word == &passage_->words.back() && !text_.open_ended);
      }
    }
  }

  void explain(const std::vector<Word>& spoken, const std::vector<FinalTag>& tags) {
    std::vector<ExplainedWord>& explanation = *text_.explanation;
    if (looks_ == 0) first_words_.resize(text_.origins.size());
    for (size_t i = 0; i < spoken.size(); ++i) {
      const Word& word = spoken[i];
      const bool second_part = i > 0 && spoken[i - 1].first_token == word.first_token;
      const Origin& origin = text_.origins[word.first_token];
      size_t at = first_words_[origin.first] + second_part;
      if (looks_ == 0) {
        at = explanation.size();
        if (!second_part) first_words_[origin.first] = at;
        explanation.push_back({std::string(word.text), "", "", ""});
      } else if (at >= explanation.size() || tags[i].own->keeps ||
                 explanation[at].tag != "<SELF>") {
        continue;
      }
      const auto& classes = formatter_.rewriter->classes();
      explanation[at].tag = tags[i].own->name();
      explanation[at].swapped_tag = tags[i].swapped->name();
      explanation[at].semiotic_class = word.decision ? classes[word.decision->classes[0]] : "PLAIN";
    }
  }

  const Formatter& formatter_;
  Text& text_;
  std::optional<Passage> passage_;
  Windows windows_;
  std::vector<Window> wanted_;
  std::vector<size_t> first_words_;  // into the explanation, for each of the caller's words
  int looks_ = 0;
  bool finished_ = false, done_ = false;
};

}  // namespace

void Formatter::format(std::span<Text> texts, int threads) const {
  std::deque<Job> jobs;
  std::vector<Job*> open;
  for (Text& text : texts) open.push_back(&jobs.emplace_back(*this, text));
  std::vector<Window> windows;
  while (!open.empty()) {
    const size_t share = std::clamp<size_t>(open.size() / (8 * threads), 1, kTextsATask);
    const auto advance = [&](size_t task) {
      const size_t end = std::min(open.size(), (task + 1) * share);
      for (size_t i = task * share; i < end; ++i) open[i]->advance();
    };
    parallel_for((open.size() + share - 1) / share, threads, advance);
    std::erase_if(open, [](const Job* job) { return job->done(); });
    windows.clear();
    for (const Job* job : open)
      windows.insert(windows.end(), job->wanted().begin(), job->wanted().end());
    if (!windows.empty()) network->run(windows, threads);
  }
}

}  // namespace verbeam::formatting

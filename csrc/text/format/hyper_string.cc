#include "text/format/hyper_string.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "base/interrupt.h"
#include "text/format/casing.h"
#include "text/format/pauses.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kStop = 1, kQuestion = 2;

// The model's nearest mark to the punctuation that a word has already.
size_t existing_mark(const PassageWord& word) {
  if (!word.marked()) return kNoMark;
  const size_t at = word.trail.find_last_of(kSearchMarks);
  if (at != word.trail.npos) return kSearchMarks.find(word.trail[at]);
  return word.ends_sentence ? kStop : 0;
}

}  // namespace

HyperString::HyperString(std::shared_ptr<const LanguageModel> model, HyperStringSettings settings)
    : model_(std::move(model)), settings_(settings) {
  for (size_t mark = 0; mark < marks_.size(); ++mark) {
    marks_[mark] = model_->find(kSearchMarks.substr(mark, 1));
  }
  if (std::ranges::count(marks_, kUnknownWord) == std::ssize(marks_)) {
    reject("the language model has none of the marks , . ? : ; as a word: ",
           "make it with `verbeam lm build --punctuated`");
  }
  const LmView& lm = model_->view();
  const auto bigram = [&](WordId first, WordId second) {
    Weights weights{MarkBigrams::kAbsent, 0};
    if (lm.order > 1) lm.find(2, extend_key(second, first), weights);
    return weights;
  };
  bigrams_.resize(lm.word_count);
  for (WordId id = 0; id < lm.word_count; ++id) {
    for (size_t mark = 0; mark < marks_.size(); ++mark) {
      bigrams_[id].mark_after[mark] = bigram(id, marks_[mark]);
      bigrams_[id].mark_before[mark] = bigram(marks_[mark], id);
    }
  }

  std::vector<WordId> key_of(lm.word_count);
  for (WordId id = 0; id < lm.word_count; ++id) {
    if (model_->is_marker(id)) continue;
    key_of[id] = keys_.add(letters::lower(model_->word(id)));
    casings_.push_back(id);
  }
  std::ranges::sort(casings_, {}, [&](WordId id) {
    return std::tuple(key_of[id], -lm.unigrams[id].probability, id);
  });
  starts_.assign(keys_.size() + 1, 0);
  for (const WordId id : casings_) ++starts_[key_of[id] + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::span<const WordId> HyperString::casings(std::string_view key) const {
  static constexpr WordId kUnknown[] = {kUnknownWord};
  const WordId id = keys_.find(key);
  if (id == kNoWord || starts_[id] == starts_[id + 1]) return kUnknown;
  return std::span(casings_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
}

// Most words have no mark before them, so the last word's likeliest n-grams are known early.
// Longer ones are too often not needed, and every fetch costs a walk of the page table.
void HyperString::prefetch_unmarked(std::span<const std::span<const WordId>> choices) const {
  const LmView& lm = model_->view();
  const WordId word = choices.back()[0];
  prefetch(&lm.unigrams[word]);
  prefetch(bigrams_[word].mark_after);
  prefetch(std::end(bigrams_[word].mark_before) - 1);
  uint64_t key = word;
  for (uint32_t n = 2; n <= std::min<size_t>({lm.order, choices.size(), 3}); ++n) {
    key = extend_key(key, choices[choices.size() - n][0]);
    prefetch(lm.home(n, key));
  }
}

void HyperString::search(Passage& passage, bool casing, bool open_ended) const {
  std::vector<PassageWord>& words = passage.words;
  const LmView& lm = model_->view();
  // Looking every word up first lets the cache misses overlap.
  std::vector<std::span<const WordId>> choices(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const PassageWord& word = words[i];
    choices[i] = casings(word.key);
    size_t own = 0;
    // A first capital may only mean that the word starts a sentence.
    if (word.has_capital && i > 0 && !words[i - 1].ends_sentence) {
      own = std::ranges::find(choices[i], model_->find(word.text)) - choices[i].begin();
    }
    if (!casing || word.has_capital || word.frozen || word.replaced) {
      choices[i] = choices[i].subspan(own < choices[i].size() ? own : 0, 1);
    }
  }

  MarkLattice lattice(lm, bigrams_.data(), settings_.beam, words.size());
  InterruptPacer pacer;
  for (size_t i = 0; i < words.size(); ++i) {
    pacer.count();
    if (i + 2 < words.size()) prefetch_unmarked(std::span(choices).first(i + 3));
    const PassageWord& word = words[i];
    for (const WordId choice : choices[i]) lattice.offer(choice, kNoMark, 0);
    lattice.next_round();

    const size_t existing = existing_mark(word);
    if (existing != kNoMark && marks_[existing] != kUnknownWord) {
      lattice.offer(marks_[existing], existing, 0);
    } else if (existing != kNoMark || word.frozen || word.unbroken ||
               word.mark_cost >= kNoMarkCost) {
      continue;
    } else {
      const bool must_end = i + 1 == words.size() && !open_ended && marks_[kStop] != kUnknownWord;
      if (!must_end) lattice.offer_nothing();
      for (size_t mark = 0; mark < marks_.size(); ++mark) {
        const bool ends = mark == kStop || mark == kQuestion;
        if (marks_[mark] == kUnknownWord || (must_end && !ends)) continue;
        const float nats = pause_bonus(word.pause, ends) - word.mark_cost;
        lattice.offer(marks_[mark], mark,
                      settings_.bonuses[mark] + nats * std::numbers::log10e_v<float>);
      }
    }
    lattice.next_round();
  }
  if (!open_ended) {
    lattice.offer(lm.end_word, kNoMark, 0);
    lattice.next_round();
  }

  uint32_t at = open_ended ? lattice.best_step() : lattice.step(lattice.best_step()).parent;
  for (size_t i = words.size(); i > 0; at = lattice.step(at).parent) {
    const MarkLattice::Step& step = lattice.step(at);
    PassageWord& word = words[i - 1];
    if (step.mark != kNoMark) {
      if (!word.marked()) word.mark = kSearchMarks[step.mark];
      continue;
    }
    --i;
    if (!casing || step.token == kUnknownWord || word.has_capital || word.frozen || word.replaced)
      continue;
    const std::string_view spelling = model_->word(step.token);
    if (spelling == word.key || is_address(word.text)) continue;
    const bool plain_capital = letters::capital(word.key) == spelling;
    if (plain_capital) {
      word.text = passage.keep(letters::capital(word.text));
    } else if (word.key == word.text && !word.boosted) {
      word.text = spelling;
    }
    word.has_capital = word.text != word.key;
  }
}

}  // namespace verbeam::formatting

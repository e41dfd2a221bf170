#include "text/format/rewriter.h"

#include <algorithm>
#include <array>
#include <queue>

#include "base/interrupt.h"
#include "base/utf8.h"
#include "text/en/readings/english.h"
#include "text/format/number_words.h"

namespace verbeam::formatting {
namespace {

constexpr int kMostTries = 1024;
constexpr std::string_view kListableClasses[] = {"CARDINAL", "ORDINAL", "DECIMAL",
                                                 "DATE",     "MONEY",   "MEASURE"};

const Tag kKeep = Tag::parse("<SELF>");

// A name that was boosted with its capitals is spelled as the user wants it.
bool is_fixed(const Word& word) {
  return !word.decision || word.frozen || (word.boosted && word.has_capital);
}

}  // namespace

// Tries the tags of one span, from the likeliest choice on.
class Rewriter::Search {
 public:
  Search(const Rewriter& rewriter, Passage& passage) : rewriter_(rewriter), passage_(passage) {}

  // Whether some choice rewrites words [first, last) and passes the check.
  bool find(size_t first, size_t last) {
    first_ = first;
    words_ = std::span<const Word>(passage_.words).subspan(first, last - first);
    if (words_.size() > kLongestSpan) return false;
    check_interrupt();
    std::priority_queue<Choice> choices;
    choices.push({});
    for (int tries = 0; tries < kMostTries && !choices.empty(); ++tries) {
      const Choice choice = choices.top();
      choices.pop();
      if (!take(choice)) return false;
      if (!(tries == 0 && take_shifts())) swap_order(tagged_, order_);
      if (passes()) return true;
      if (widen_sign_runs() && passes()) return true;
      // Each choice has one parent, because only words from the last changed one on may change.
      for (size_t at = choice.changed; at < words_.size(); ++at) {
        const int rank = choice.ranks[at];
        if (rank + 1 == kTagChoices || is_fixed(words_[at])) continue;
        const int16_t* costs = words_[at].decision->tag_costs;
        if (costs[rank] == kImpossible) continue;
        Choice next = choice;
        next.cost += costs[rank] - (rank ? costs[rank - 1] : 0);
        next.changed = static_cast<uint8_t>(at);
        ++next.ranks[at];
        choices.push(next);
      }
    }
    return false;
  }

  void report(std::vector<FinalTag>& final_tags) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      final_tags[first_ + i] = {tagged_[i].tag, tagged_[order_[i]].tag};
    }
  }

  // Appends the written words of the choice that was found.
  void write(const Casing* casing, std::vector<Word>& written) {
    std::vector<Tag> cased(words_.size());
    for (size_t i = 0; i < words_.size(); ++i) {
      cased[i] = *tagged_[i].tag;
      recase(cased[i].fragment, words_[i], casing);
      tagged_[i].tag = &cased[i];
      tagged_[i].text = words_[i].text;
    }
    render(tagged_, order_, tokens_);
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const WrittenToken& token = tokens_[i];
      const bool at_end = i + 1 == tokens_.size();
      Word word = words_[token.last - 1];
      word.first_token = words_[token.first].first_token;
      word.lead = i == 0 ? words_.front().lead : std::string_view();
      word.boosted = token.kept && word.boosted;
      word.link = Link::kNone;
      word.unbroken = at_end ? word.unbroken : !may_take_mark(token, tokens_[i + 1]);
      if (!at_end) word.trail = {}, word.gap = " ";
      std::string text = token.text;
      if (token.kept) {
        if (casing) text = spell(token, *casing);
      } else if (text.size() > 1 && (text.back() == '.' || text.back() == ',')) {
        if (!word.trail.starts_with(text.back())) {
          word.trail = passage_.keep(text.back() + std::string(word.trail));
        }
        text.pop_back();
      }
      word.text = passage_.keep(std::move(text));
      word.spelled = true;
      const bool had_mark = at_end && word.has_mark;
      passage_.describe(word);
      if (!had_mark && word.trail.starts_with('.')) {
        word.abbreviation = true, word.ends_sentence = false;
      }
      written.push_back(word);
    }
  }

 private:
  struct Choice {
    bool operator<(const Choice& other) const {
      return cost != other.cost ? cost > other.cost : ranks > other.ranks;
    }

    int cost = 0;
    uint8_t changed = 0;
    std::array<uint8_t, kLongestSpan> ranks{};
  };

  // False if the choice keeps every word.
  bool take(const Choice& choice) {
    tagged_.clear();
    bool rewrites = false;
    for (size_t i = 0; i < words_.size(); ++i) {
      const Word& word = words_[i];
      const Tag& tag =
          is_fixed(word) ? kKeep : rewriter_.tags_[word.decision->tags[choice.ranks[i]]];
      tagged_.push_back({word.key, &tag, word.decision ? word.decision->classes[0] : 0u});
      rewrites |= !tag.keeps;
    }
    return rewrites;
  }

  // Takes the order that the GPU worked out for the best tags, if it stays within the span.
  bool take_shifts() {
    order_.assign(words_.size(), UINT32_MAX);
    for (size_t i = 0; i < words_.size(); ++i) {
      if (is_fixed(words_[i])) return false;
      const size_t slot = i + words_[i].decision->shift;
      if (slot >= order_.size() || order_[slot] != UINT32_MAX) return false;
      order_[slot] = static_cast<uint32_t>(i);
    }
    return true;
  }

  // A sign moves only within its class, so a word that had that class second takes it too.
  bool widen_sign_runs() {
    bool changed = false, in_run = false;
    uint32_t run_class = 0;
    for (size_t i = words_.size(); i-- > 0;) {
      TaggedWord& word = tagged_[i];
      if (word.tag->swap == Swap::kRunStart) {
        in_run = true, run_class = word.semiotic_class;
      } else if (in_run && word.semiotic_class != run_class) {
        in_run = !is_fixed(words_[i]) &&
                 (words_[i].link == Link::kSame || has_digit(word.text) ||
                  static_cast<uint32_t>(words_[i].decision->classes[1]) == run_class);
        if (in_run) word.semiotic_class = run_class, changed = true;
      }
    }
    if (changed) swap_order(tagged_, order_);
    return changed;
  }

  bool passes() {
    render(tagged_, order_, tokens_);
    const auto is_padded = [this](const WrittenToken& token) {
      std::string_view front = token.text, back = token.text;
      return !token.kept &&
             (letters::is_space(utf8::pop(front)) || letters::is_space(pop_back(back)));
    };
    if (tokens_.empty() || std::ranges::any_of(tokens_, is_padded)) return false;
    return !rewriter_.is_reading_ ||
           keeps_value({passage_.words, first_, first_ + words_.size(), tagged_, tokens_},
                       rewriter_.is_reading_);
  }

  // Gives a fragment's letters the case of its spoken word, or the one that the head chose.
  void recase(std::string& fragment, const Word& word, const Casing* casing) const {
    const size_t begin = fragment.find_first_not_of('_'), end = fragment.find_last_not_of('_') + 1;
    if (begin == fragment.npos) return;
    const std::string body = fragment.substr(begin, end - begin);
    std::string spelled = body;
    if (word.has_capital) {
      if (body[0] == word.key[0] && (begin > 0 || word.key.size() == 1)) {
        spelled = letters::capital(body);
      }
    } else if (casing) {
      spelled = casing->spell(body, body, *word.decision);
    }
    fragment.replace(begin, end - begin, spelled);
  }

  std::string spell(const WrittenToken& token, const Casing& casing) const {
    size_t at = token.first;
    while (!tagged_[at].tag->keeps || words_[at].text != token.text) ++at;
    const Word& word = words_[at];
    if (word.has_capital || is_fixed(word)) return token.text;
    return casing.spell(word.text, word.key, *word.decision);
  }

  // A mark may part two things, but not "$5 | million", "5 | p.m." or a telephone number.
  bool may_take_mark(const WrittenToken& token, const WrittenToken& next) const {
    if (token.last != next.first || words_[token.last - 1].unbroken) return false;
    const bool in_string = token.last > token.first + 1 && is_digit_word(words_[next.first].key) &&
                           is_digit_word(words_[token.last - 2].key) && has_digit(next.text);
    if (in_string && words_[token.last - 1].link == Link::kNeighbour) return false;
    const uint32_t own = tagged_[token.last - 1].semiotic_class;
    if (own != tagged_[next.first].semiotic_class) return true;
    return rewriter_.listable_[own] && has_digit(token.text) && has_digit(next.text) &&
           next.text.find('/') == next.text.npos;
  }

  const Rewriter& rewriter_;
  Passage& passage_;
  size_t first_ = 0;
  std::span<const Word> words_;
  std::vector<TaggedWord> tagged_;
  std::vector<uint32_t> order_;
  std::vector<WrittenToken> tokens_;
};

Rewriter::Rewriter(Labels labels, const text::Language* language)
    : classes_(std::move(labels.classes)) {
  if (language) {
    is_reading_ = [](std::string_view written, std::string_view spoken) {
      const text::Normalizer& readings = text::english();
      return readings.is_reading(written, has_digit(spoken) ? readings.normalize(spoken) : spoken);
    };
  }
  for (const std::string& label : labels.tags) tags_.push_back(Tag::parse(label));
  if (classes_.empty()) classes_ = {"PLAIN"};
  for (const std::string& name : classes_) {
    plain_.push_back(name == "PLAIN" || name == "PUNCT");
    listable_.push_back(std::ranges::count(kListableClasses, name) > 0);
  }
}

const Tag& Rewriter::best_tag(const Word& word) const {
  return is_fixed(word) ? kKeep : tags_[word.decision->tags[0]];
}

bool Rewriter::continues_span(const Word& word, const Word& next) const {
  if (word.link == Link::kSame) return true;
  if (!touches(word, next) || is_fixed(word) || is_fixed(next)) return false;
  if (word.link != Link::kNone || word.gap == "-") return true;
  const Tag &tag = best_tag(word), &next_tag = best_tag(next);
  const int own = word.decision->classes[0];
  return (!tag.keeps && !next_tag.keeps) || (own == next.decision->classes[0] && !plain_[own]) ||
         joins_word_after(tag, next.key) || tag.swap == Swap::kNext ||
         joins_word_before(next_tag) || next_tag.swap == Swap::kPrevious ||
         next_tag.swap == Swap::kRunStart;
}

bool Rewriter::rewrite(Passage& passage, const Casing* casing,
                       std::vector<FinalTag>* final_tags) const {
  std::vector<Word>& words = passage.words;
  if (final_tags) final_tags->assign(words.size(), {&kKeep, &kKeep});
  Search search(*this, passage);
  std::vector<Word> written;
  size_t copied = 0;
  for (size_t first = 0, last; first < words.size(); first = last) {
    bool rewrites = !best_tag(words[first]).keeps;
    for (last = first + 1; last < words.size() && continues_span(words[last - 1], words[last]);) {
      rewrites |= !best_tag(words[last++]).keeps;
    }
    if (!rewrites || words[first].frozen || !search.find(first, last)) continue;
    if (final_tags) search.report(*final_tags);
    written.reserve(words.size());
    written.insert(written.end(), words.begin() + copied, words.begin() + first);
    search.write(casing, written);
    copied = last;
  }
  if (copied == 0) return false;
  written.insert(written.end(), words.begin() + copied, words.end());
  words = std::move(written);
  return true;
}

}  // namespace verbeam::formatting

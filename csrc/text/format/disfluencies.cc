#include "text/format/disfluencies.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/fields.h"
#include "base/interrupt.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kLongestStutter = 4;  // in words
// A sentence ends this often, at the least, after words that can close a phrase.
constexpr float kClosingChance = 0.015f;
// The comma beside a filler stays if a mark is this likely without the filler.
constexpr float kCommaChance = 0.4f;

bool trails_off(const PassageWord& word) {
  return word.trail.starts_with("..") || word.trail.starts_with("…");
}

bool breaks_off(const PassageWord& word) {
  return word.trail == "-" || word.trail == "--" || word.trail == "—" || word.trail == "–";
}

}  // namespace

Disfluencies::Disfluencies(const Formatter& formatter, Text& text)
    : Revision(formatter, text), heard_(as_heard(words_)), is_filler_(words_.size()) {
  drop_fillers();
  close_up();
  keep_fillers_between_numbers();
  drop_false_starts();
  close_up();
  drop_stutters();
  close_up();
  for (size_t place = 0; place <= kept_.size(); ++place) {
    const size_t first = place ? kept_[place - 1] + 1 : 0;
    if (first == (place < kept_.size() ? kept_[place] : words_.size())) continue;
    mend_opening(place);
    mend_ending(place);
  }
}

void Disfluencies::close_up() {
  kept_.clear();
  heard_ = as_heard(words_);
  for (size_t at = 0; at < words_.size(); ++at) {
    if (!changes_[at].dropped) {
      heard_[kept_.size()] = heard_[at];
      kept_.push_back(at);
    } else if (!kept_.empty() && words_[at].ends_sentence && !trails_off(words_[at])) {
      heard_[kept_.size() - 1].after = HeardWord::kMark;
    }
  }
  heard_.resize(kept_.size());
}

void Disfluencies::drop_fillers() {
  const bool all_capitals = passage_.is_all_capitals();
  for (size_t at = 0; at < words_.size(); ++at) {
    const PassageWord& word = words_[at];
    if (is_settled_[at] || !conventions_.is_filler(heard_, at)) continue;
    // "the ER", "a 5 Ah battery", "Mr Um"
    const PassageWord* before = at > 0 ? &words_[at - 1] : nullptr;
    const bool is_inside = before && !before->marked() && word.lead.empty() &&
                           before->gap.find('\n') == before->gap.npos;
    const bool is_name =
        word.has_capital && !all_capitals && (is_inside || letters::capital(word.key) != word.text);
    is_filler_[at] = changes_[at].dropped = !is_name;
    // Of the dashes in "it is - um - late", one is enough.
    const auto has_dash = [](const PassageWord& own) { return own.has_mark && own.trail.empty(); };
    changes_[at].drops_gap =
        !is_name && has_dash(word) && !word.ends_sentence && (at == 0 || has_dash(words_[at - 1]));
  }
}

// Without its filler, a correction would be one number: "fifty er five milligrams". So the filler
// stays, unless a comma parts the numbers too. Only beside a scale is the number sure to go on.
void Disfluencies::keep_fillers_between_numbers() {
  const auto is_number = [&](const HeardWord& word) {
    return has_digit(word.key) ||
           (grammar_.is_number_word(word.key) && !grammar_.is_function_word(word.key));
  };
  const auto is_scale = [&](const HeardWord& word) {
    return !has_digit(word.key) && grammar_.digits_for({&word, 1}).empty();
  };
  std::vector<Gap> gaps;
  bool keeps_any = false;
  for (size_t place = 1; place < kept_.size(); ++place) {
    const HeardWord &left = heard_[place - 1], &right = heard_[place];
    const size_t filler = kept_[place] - 1;
    if (!is_filler_[filler] || left.after == HeardWord::kMark || !is_number(left) ||
        !is_number(right))
      continue;
    if (gaps.empty()) gaps = grammar_.gaps(heard_);
    if (gaps[place - 1].tied && (is_scale(left) || is_scale(right))) continue;
    // The comma that parts them must not go as the filler's would.
    is_filler_[kept_[place - 1] + 1] = false;
    if (left.after == HeardWord::kComma) continue;
    changes_[filler] = {};
    keeps_any = true;
  }
  if (keeps_any) close_up();
}

// "th- the", "I-I"
void Disfluencies::drop_false_starts() {
  for (size_t place = 0; place < kept_.size(); ++place) {
    PassageWord& word = words_[kept_[place]];
    if (is_settled_[kept_[place]] || has_digit(word.key)) continue;
    if (breaks_off(word) && place + 1 < kept_.size() && !grammar_.is_number_word(word.key) &&
        heard_[place + 1].key.starts_with(word.key)) {
      changes_[kept_[place]].dropped = true;
      continue;
    }
    const size_t hyphen = word.key.rfind('-');
    if (hyphen == word.key.npos || word.key.size() != word.text.size()) continue;
    const std::string_view whole = word.key.substr(hyphen + 1);
    bool falters = !whole.empty();
    for (std::string_view starts = word.key.substr(0, hyphen); falters && !starts.empty();)
      falters = whole.starts_with(pop_field(starts, '-'));
    // Only a word that is never doubled, unlike those of "so-so" and "re-read".
    const HeardWord doubled[] = {{whole}, {whole}, {word.key}};
    if (!falters || whole == "a" || conventions_.repeat(doubled, 0, 1) != Repeat::kStutter)
      continue;
    origin_of(kept_[place]).opens_sentence |= word.has_capital;
    word.text.remove_prefix(hyphen + 1);
    heard_[place].key = word.key = whole;
  }
}

// `read` is the place in `kept_` of the last word before them that is no stutter itself, plus one.
bool Disfluencies::is_stutter(size_t first, size_t size, size_t read) const {
  if (first + 2 * size > kept_.size()) return false;
  for (size_t at = first; at < first + size; ++at) {
    if (heard_[at].key != heard_[at + size].key || is_settled_[kept_[at]]) return false;
  }
  for (size_t at = first; at + 1 < first + 2 * size; ++at) {
    const PassageWord& word = words_[kept_[at]];
    const bool hesitates =
        heard_[at].after == HeardWord::kComma || trails_off(word) || breaks_off(word);
    if (heard_[at].after != HeardWord::kSpace && !(at + 1 == first + size && hesitates))
      return false;
  }
  // The words as they stand once the earlier stutters are gone.
  std::vector<HeardWord> around;
  for (size_t at = read - std::min<size_t>(read, 2); at < read; ++at) {
    if (!changes_[kept_[at]].dropped) around.push_back(heard_[at]);
  }
  const size_t own = around.size();
  around.insert(around.end(), heard_.begin() + first,
                heard_.begin() + std::min(heard_.size(), first + 2 * size + kLongestStutter));
  const Repeat repeat = conventions_.repeat(around, own, size);
  if (repeat != Repeat::kMeantAtPhraseEnd) return repeat == Repeat::kStutter;
  std::vector<std::string_view> keys;
  bool begins = read <= 2;
  for (size_t at = 0; at < own + size; ++at) {
    keys.push_back(around[at].key);
    if (at < own && around[at].after == HeardWord::kMark) keys.clear(), begins = true;
  }
  return formatter_.context.chance_of_ending(keys, begins) < kClosingChance;
}

void Disfluencies::drop_stutters() {
  InterruptPacer pacer;
  size_t held = kept_.size() - std::min<size_t>(kept_.size(), 2);
  for (size_t first = 0, read = 0; first < kept_.size();) {
    pacer.count();
    size_t size = 1;
    while (size <= kLongestStutter && !is_stutter(first, size, read)) ++size;
    if (size > kLongestStutter) {
      read = ++first;
      continue;
    }
    for (; size > 0; --size) changes_[kept_[first++]].dropped = true;
  }
  // The last words may be the start of a repeat.
  for (size_t size = 1; size <= kLongestStutter && size < kept_.size(); ++size) {
    size_t first = kept_.size() - size;
    while (first > 0 && first + 2 * size > kept_.size() &&
           heard_[first - 1].key == heard_[first - 1 + size].key) {
      held = std::min(held, --first);
    }
  }
  if (!kept_.empty()) hold_from(kept_[held]);
}

void Disfluencies::mend_opening(size_t place) {
  if (place == kept_.size()) return;
  const size_t first = place ? kept_[place - 1] + 1 : 0;
  PassageWord& next = words_[kept_[place]];
  std::string lead;
  for (size_t at = first; at < kept_[place]; ++at) {
    // The brackets of "(um)" go with it.
    if (closers_of(words_[at]).empty()) lead += words_[at].lead;
  }
  const bool opens = place == 0 || words_[first - 1].ends_sentence || !lead.empty();
  if (opens && words_[first].has_capital) origin_of(kept_[place]).opens_sentence = true;
  if (!lead.empty()) next.lead = passage_.keep(lead.append(next.lead));
}

void Disfluencies::mend_ending(size_t place) {
  if (place == 0 || words_[kept_[place - 1]].frozen) return;
  const size_t previous = kept_[place - 1];
  PassageWord& word = words_[previous];
  bool after_filler = false, has_comma = word.trail.ends_with(',');
  for (size_t at = previous + 1; at < words_.size() && changes_[at].dropped; ++at) {
    if (!is_filler_[at]) break;
    const PassageWord& filler = words_[at];
    // A quotation that starts with it keeps the comma before.
    if (!filler.lead.empty() && closers_of(filler).empty()) return;
    after_filler = true;
    has_comma |= filler.trail.ends_with(',');
    const bool is_last = at + 1 == words_.size();
    const bool ends =
        filler.ends_sentence && !word.ends_sentence && (is_last || !trails_off(filler));
    const std::string_view closers = filler.lead.empty() ? closers_of(filler) : "";
    if (!ends && closers.empty()) continue;
    if (!word.ends_sentence) remove_marks(word);
    std::string_view trail = word.ends_sentence ? closers : filler.trail;
    if (!filler.lead.empty()) trail = trail.substr(trail.find_last_not_of(".?!") + 1);
    if (word.abbreviation && trail.starts_with('.')) trail.remove_prefix(1);
    word.trail = passage_.keep(std::string(word.trail).append(trail));
    return;
  }
  if (!after_filler || (word.marked() && !word.trail.ends_with(','))) return;
  if (has_comma && place < kept_.size()) {
    const size_t first = place - std::min(place, MarkQuestions::kBefore);
    std::vector<std::string_view> keys;
    for (size_t at = first; at < std::min(kept_.size(), place + MarkQuestions::kAfter); ++at)
      keys.push_back(words_[kept_[at]].key);
    commas_.push_back({previous, questions.ask(std::move(keys), place - 1 - first)});
  } else if (word.trail.ends_with(',')) {
    word.trail.remove_suffix(1);
  }
}

void Disfluencies::write() {
  for (const auto& [at, question] : commas_) {
    PassageWord& word = words_[at];
    if (word.trail.ends_with(',')) word.trail.remove_suffix(1);
    const auto [comma, stop] = questions.answer(question);
    if (comma + stop >= kCommaChance)
      word.trail = passage_.keep(std::string(word.trail).append(","));
  }
  commit();
}

}  // namespace verbeam::formatting

#include "text/format/live_text.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/unicode.h"
#include "text/format/pauses.h"
#include "text/format/turns.h"

namespace verbeam::formatting {
namespace {

// A tagger takes the end of its input for the end of a sentence, and so starts none just before it.
// This many earlier words, said again, stand in for the speech that is to come.
constexpr size_t kEchoWords = 16;

bool has_small_letter(const TimedWord& word) { return letters::cases(word.text).lower; }

bool ends_in_mark(std::string_view text) {
  return text.size() > 1 && kSearchMarks.find(text.back()) != kSearchMarks.npos;
}

std::string unmarked(std::string_view text) {
  return letters::lower(text.substr(0, text.size() - ends_in_mark(text)));
}

// The tagger knows numbers as they are said, so that is how it looks back on them. Strings of
// digits are left out: the grammar takes a long run of number words for one that was cut.
bool is_remembered_as_said(const TimedWord& word) {
  return !word.kind.empty() && word.kind != "card" && word.kind != "telephone" &&
         word.kind != "digits" && word.text.find_first_of("\"'()[]!") == word.text.npos;
}

// It must not make a number with the last real word, or be a fellow of one.
bool may_echo(const Formatter& formatter, const TimedWord& word) {
  const bool is_plain = std::ranges::all_of(word.text, is_ascii_letter) || !formatter.language;
  return word.kind.empty() && is_plain &&
         !(formatter.language &&
           formatter.language->grammar().is_number_word(letters::lower(word.text)));
}

}  // namespace

// The words as they stand, with any guessed ones, before or after the formatter has run.
struct LiveText::Draft {
  // The first written word that starts at this spoken word or later.
  size_t written_from(size_t word) const {
    return std::ranges::lower_bound(text.origins, word, {}, &Origin::first) - text.origins.begin();
  }

  // Words have no other way to carry a dictated line break than at the start of their text.
  std::vector<TimedWord> written() const {
    std::vector<TimedWord> words = spoken.written_words(text);
    if (text.text.find('\n') == text.text.npos) return words;
    const char* passed = text.text.data();
    auto word = words.begin();
    for (const std::string_view part : unicode::words_in(text.text)) {
      (word++)->text.insert(0, std::count(passed, part.data(), '\n'), '\n');
      passed = part.data() + part.size();
    }
    return words;
  }

  TimedText spoken;
  Text text;
  size_t said;  // the spoken words before the echo
};

LiveText::Draft LiveText::draft(size_t guessed, End ending) const {
  const bool open_ended = ending != End::kClosed;
  Draft made{{{}, words_}, {}, words_.size() + guessed};
  std::vector<TimedWord>& words = made.spoken.words;
  words.insert(words.end(), guess_.begin(), guess_.begin() + guessed);
  if (ending == End::kEchoed && formatter_->heads && formatter_->punctuation) {
    for (size_t at = 0; at < given_ && words.size() < made.said + kEchoWords; ++at) {
      if (!may_echo(*formatter_, words_[at])) continue;
      words.emplace_back().text = writes_small_ ? words_[at].text : letters::upper(words_[at].text);
    }
  }
  made.spoken.text = joined(words);
  made.text = made.spoken.with_origins();
  made.text.frozen = given_;
  made.text.open_ended = open_ended;
  made.text.dictates_marks = dictates_marks_;
  made.text.padding = words.size() - made.said;
  // "FBI" alone would pass for a text in capitals, and be recased. Boosted words keep theirs.
  if (writes_small_ && std::ranges::none_of(std::span(words).subspan(given_), has_small_letter)) {
    for (Origin& origin : std::span(made.text.origins).subspan(given_)) origin.boosted = true;
  }
  float& pause = made.text.origins[made.said - 1].pause;
  if (const auto& end = words[made.said - 1].end; guessed == guess_.size()) {
    pause = open_ended ? silence_ : 0;
  } else if (end && guess_[guessed].start) {
    pause = static_cast<float>(*guess_[guessed].start - *end);
  }
  return made;
}

size_t LiveText::guessed_in_turn() const {
  const auto is_other = [&](const TimedWord& word) { return changes_speaker(speaker_, word); };
  return std::ranges::find_if(guess_, is_other) - guess_.begin();
}

bool LiveText::breaks_off_in_number() const {
  if (!formatter_->language || !formatter_->rewriter) return false;
  const Grammar& grammar = formatter_->language->grammar();
  const std::string text = joined(pending());
  return grammar.breaks_off(as_heard(Passage(text, {}, 0, &grammar).words));
}

void LiveText::add(std::span<const TimedWord> words, std::vector<TimedWord>& settled) {
  writes_small_ |= std::ranges::any_of(
      words, [](const TimedWord& word) { return !word.boosted && has_small_letter(word); });
  while (!words.empty()) {
    if (changes_speaker(speaker_, words.front())) {
      settle_all(settled);
      words_.clear();
      given_ = 0;
      speaker_.clear();
      dictates_marks_ = false;
    }
    size_t count = 0;
    for (; count < words.size() && !changes_speaker(speaker_, words[count]); ++count) {
      if (speaker_.empty()) speaker_ = words[count].speaker;
    }
    // The first may be a piece of the last pending word, or stand against the last word.
    const bool is_pending = words_.size() > given_;
    std::vector<TimedWord> joint(words_.end() - !words_.empty(), words_.end());
    const size_t old = joint.size();
    joint.insert(joint.end(), words.begin(), words.begin() + count);
    if (old && !is_pending && leading_spaces_) joint.front().text += ' ';
    const TimedText parted = TimedText::from_words(joint, {}, leading_spaces_);
    leading_spaces_ += leading_spaces(words.first(count));
    if (is_pending) words_.back() = parted.words.front();
    words_.insert(words_.end(), parted.words.begin() + old, parted.words.end());
    words = words.subspan(count);
  }
}

// Gives out the written words before `end`.
void LiveText::settle(const Draft& draft, size_t end, std::vector<TimedWord>& settled) {
  const std::vector<TimedWord> written = draft.written();
  std::vector<TimedWord> kept(words_.begin(), words_.begin() + given_);
  size_t said = given_;
  for (size_t at = draft.written_from(given_); at < end; ++at) {
    const TimedWord& word = settled.emplace_back(written[at]);
    const Origin& origin = draft.text.origins[at];
    dictates_marks_ |= origin.parted && ends_in_mark(word.text);
    if (is_remembered_as_said(word)) {
      kept.insert(kept.end(), words_.begin() + std::max<size_t>(said, origin.first),
                  words_.begin() + origin.last);
      std::string& text = kept.back().text;
      if (ends_in_mark(word.text) && !ends_in_mark(text)) text += word.text.back();
    } else {
      kept.push_back(word);
      kept.back().text.erase(0, word.text.find_first_not_of('\n'));
    }
    said = origin.last;
  }
  given_ = std::min(kept.size(), kContext);
  kept.erase(kept.begin(), kept.end() - given_);
  kept.insert(kept.end(), words_.begin() + said, words_.end());
  words_ = std::move(kept);
}

void LiveText::settle_all(std::vector<TimedWord>& settled) {
  guess_.clear();
  if (pending().empty()) return;
  Draft all = draft(0, End::kClosed);
  formatter_->format({&all.text, 1}, 1);
  settle(all, all.text.origins.size(), settled);
  // What is left was dropped, but a dictated line break waits for a word to stand before.
  if (!all.text.text.ends_with('\n')) words_.resize(given_);
}

// A number that is written otherwise without the echo hangs on what follows it, and so must wait.
size_t LiveText::agreed_end(const Draft& echoed, size_t stable) const {
  const auto counts = [&](const TimedWord& word) {
    return formatter_->language->grammar().is_number_word(letters::lower(word.text));
  };
  if (!echoed.text.padding || !formatter_->language || !formatter_->rewriter ||
      std::ranges::none_of(pending().first(stable - given_), counts)) {
    return stable;
  }
  Draft bare = draft(guessed_in_turn(), End::kOpen);
  formatter_->format({&bare.text, 1}, 1);
  const size_t overdue = words_.size() - std::min(words_.size(), kFormLookahead);
  const auto ours = unicode::words_in(echoed.text.text), theirs = unicode::words_in(bare.text.text);
  const size_t from = std::max(given_, overdue);
  for (size_t at = echoed.written_from(from), other = bare.written_from(from);
       at < ours.size() && other < theirs.size(); ++at, ++other) {
    if (unmarked(ours[at]) != unmarked(theirs[other])) {
      return std::min<size_t>(stable, echoed.text.origins[at].first);
    }
  }
  return stable;
}

void LiveText::settle_stable(std::vector<TimedWord>& settled) {
  if (pending().empty()) return;
  if (guess_.empty() && silence_ >= kLongestPauseInNumber && !breaks_off_in_number())
    return settle_all(settled);
  Draft open = draft(guessed_in_turn(), End::kEchoed);
  const size_t heard = words_.size();
  size_t stable = stable_end(*formatter_, open.text, heard, open.said);
  if (stable == given_) return;
  formatter_->format({&open.text, 1}, 1);
  stable = agreed_end(open, stable);

  const std::vector<Origin>& origins = open.text.origins;
  const size_t first = open.written_from(given_);
  size_t end = first, whole = first;
  while (end < origins.size() && origins[end].last <= stable) {
    if (!origins[end++].unbroken) whole = end;
  }
  const size_t lag = heard - (whole > first ? origins[whole - 1].last : given_);
  // A run this long is left in words, so it can be cut anywhere.
  if (lag <= kMaxLag) end = whole;
  if (end > first) {
    settle(open, end, settled);
  } else if (lag > kMaxLag) {
    // Nor may dropped fillers pile up. Commands among the last of them still count.
    const size_t next =
        first < origins.size() ? std::min<size_t>(origins[first].first, heard) : heard;
    if (next > given_ + kLookahead)
      words_.erase(words_.begin() + given_, words_.begin() + next - kLookahead);
  }
}

std::vector<TimedWord> LiveText::feed(std::span<const TimedWord> words,
                                      std::span<const TimedWord> guess, double silence) {
  if (!(silence >= 0)) reject("the silence must be 0 seconds or more, not ", silence);
  LiveText next = *this;
  std::vector<TimedWord> settled;
  next.add(words, settled);
  next.guess_ = TimedText::from_words(guess, {}, next.leading_spaces_).words;
  next.silence_ = static_cast<float>(std::min<double>(silence, kLongestPauseInNumber));
  const bool is_news =
      !words.empty() || next.silence_ > kFluentPause || next.guess_.size() != guess_.size();
  if (is_news) next.settle_stable(settled);
  *this = std::move(next);
  return settled;
}

std::vector<TimedWord> LiveText::finish() {
  LiveText next = *this;
  std::vector<TimedWord> settled;
  next.settle_all(settled);
  *this = std::move(next);
  return settled;
}

std::vector<TimedWord> LiveText::tentative() const {
  LiveText ahead = *this;
  std::vector<TimedWord> written;
  ahead.guess_.clear();
  ahead.leading_spaces_ = 0;
  ahead.add(guess_, written);
  if (ahead.pending().empty()) return written;
  Draft all = ahead.draft(0, End::kOpen);
  formatter_->format({&all.text, 1}, 1);
  const size_t before = written.size();
  const std::vector<TimedWord> words = all.written();
  written.insert(written.end(), words.begin() + all.written_from(ahead.given_), words.end());
  // The tagger takes the text's end for a sentence's, which in fluent speech it seldom is.
  if (written.size() > before && silence_ <= kFluentPause && ends_in_mark(written.back().text) &&
      !ends_in_mark(all.spoken.words[all.said - 1].text)) {
    written.back().text.pop_back();
  }
  return written;
}

}  // namespace verbeam::formatting

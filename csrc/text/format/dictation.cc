#include "text/format/dictation.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "text/format/pauses.h"

namespace verbeam::formatting {
namespace {

using enum Command::Role;

// In words, but for the first.
constexpr size_t kLongestRun = 4, kLongestQuotation = 200, kLmContext = 3;
// A stream waits for this many after a mention, and for more after a quote that may be closed.
constexpr size_t kSettling = 3, kWaitForCloser = 24;

// In nats: of a mark with nothing to end or to join, and of a command that has its partner.
constexpr float kOutOfPlace = 30, kPaired = -12;
// However sure the tagger is, a speaker may want a mark, or a line break, anywhere.
constexpr float kLeastChanceOfMark = 1e-4f, kLeastChanceOfBreak = 0.005f;
// In nats, the most that it has to say where the words around show no noun.
constexpr float kMostAgainstMark = 21;
// The tagger's comma counts a little toward a sentence's end.
constexpr float kCommaForStop = 0.2f;
// A speaker who dictates marks is likelier to mean a command.
constexpr float kHabit = -2, kHabitForMark = -5;
// With kHabitForMark, these are from a logistic regression on real sentences, in some of which the
// marks were spelled out: the cost of a mark, that of a stop at the text's end, and the weights of
// the tagger's log chances of a mark before and after the command's words.
constexpr float kMark = -6.5f, kAtTheEnd = -4, kWeightBefore = 1.8f, kWeightAfter = 3.25f;

// A speaker who dictates marks gets fewer that were not asked for, within this many words of one.
constexpr float kRestraint = 5;
constexpr size_t kRestraintWithin = 30;
// A line this short is a heading, a signature or an item, and takes no mark.
constexpr size_t kShortLine = 2;
// What a new line and a new paragraph count as, in seconds of silence.
constexpr float kLinePause = 0.6f, kParagraphPause = 2.5f;

bool is_mark(const Command& command) { return command.role == kPause || command.role == kStop; }

bool needs_words_around(const Command& command) {
  return command.role == kJoins || command.role == kBetween;
}

// To the word before it.
bool attaches(const Command& command) {
  return command.role != kOpens && command.role != kBreak && command.role != kBetween;
}

bool parts_clauses(const Command& command) {
  return is_mark(command) || command.role == kBreak ||
         (command.role == kBetween && command.written != "&");
}

}  // namespace

Dictation::Dictation(const Formatter& formatter, Text& text) : Revision(formatter, text) {
  find_mentions();
  leave_to_grammar();
  pair_up();
  auto mention = mentions_.begin();
  for (size_t at = 0; at < words_.size(); ++at) {
    if (mention != mentions_.end() && at == mention->last) ++mention;
    if (mention == mentions_.end() || at < mention->first) plain_.push_back(at);
  }
  InterruptPacer pacer;
  for (size_t first = 0, last; first < mentions_.size(); first = last) {
    pacer.count();
    for (last = first + 1; last < std::min(mentions_.size(), first + kLongestRun); ++last) {
      if (mentions_[last].first != mentions_[last - 1].last) break;
    }
    runs_.push_back(readings_of(first, last));
    if (mentions_[last - 1].last + kSettling > words_.size())
      hold_from(std::max<size_t>(mentions_[first].first, 1) - 1);
  }
  // A stream gives out a mark's words with the one before them, which it could not join later.
  for (const auto& [first, last, command, paired] : mentions_) {
    if (!text_.open_ended || first == 0 || !attaches(*command)) continue;
    for (size_t at = first - 1; at + 1 < last; ++at) origin_of(at).unbroken |= !words_[at].frozen;
  }
}

void Dictation::find_mentions() {
  for (size_t at = 0; at < words_.size(); ++at) {
    const PhraseIndex::Match match = formatter_.commands->longest_at(words_, at);
    if (match.may_grow || at + 1 == words_.size()) hold_from(at - (match.may_grow && at > 0));
    if (!match.last || !match.possessive.empty() || is_settled_[at] || is_settled_[match.last - 1])
      continue;
    mentions_.push_back({at, match.last, &conventions_.commands()[match.phrase]});
    at = match.last - 1;
  }
}

// The "dash" of a telephone number and the "colon" of an address are the grammar's to write.
void Dictation::leave_to_grammar() {
  const auto may_be_inside = [](const Mention& mention) {
    return needs_words_around(*mention.command) || mention.command->written == ":";
  };
  if (!formatter_.rewriter || std::ranges::none_of(mentions_, may_be_inside)) return;
  const std::vector<HeardWord> heard = as_heard(words_);
  std::vector<bool> inside(words_.size());
  for (const Candidate& form : grammar_.candidates(heard, grammar_.gaps(heard))) {
    if (form.shape == Shape::kElectronic || has_digit(form.text))
      std::fill(inside.begin() + form.first, inside.begin() + form.last, true);
  }
  std::erase_if(mentions_, [&](const Mention& m) { return may_be_inside(m) && inside[m.first]; });
}

bool Dictation::follows_determiner(const Mention& mention) const {
  return mention.first > 0 && !words_[mention.first - 1].has_mark &&
         conventions_.is_determiner(words_[mention.first - 1].key);
}

void Dictation::pair_up() {
  std::map<std::string_view, std::vector<Mention*>> open;  // by their closer
  for (Mention& mention : mentions_) {
    if (mention.command->role == kOpens) open[mention.command->closer].push_back(&mention);
    if (mention.command->role != kCloses) continue;
    std::vector<Mention*>& openers = open[mention.command->written];
    // The "a" of "open bracket a close bracket" is no article.
    const bool encloses_one = !openers.empty() && openers.back()->last + 1 == mention.first;
    if (follows_determiner(mention) && !encloses_one) continue;
    // "open quote" before "said quote", that before "a quote", and the nearest of equals.
    const auto doubt = [&](const Mention* opener) {
      if (opener->last == mention.first || opener->last + kLongestQuotation < mention.first)
        return 3;
      return opener->command->needs_closer ? 1 + follows_determiner(*opener) : 0;
    };
    const auto near = openers.rbegin() + std::min(openers.size(), kLongestQuotation);
    const auto best = std::ranges::min_element(openers.rbegin(), near, {}, doubt);
    if (best == near) continue;
    if (doubt(*best) < 3) {
      mention.paired = (*best)->paired = true;
    } else if (openers.back()->last == mention.first && openers.back()->command->needs_closer) {
      // "a quote unquote expert" is a turn of speech.
      mention.command = openers.back()->command;
    }
    openers.erase(best.base() - 1, openers.end());
  }
  for (const auto& [closer, openers] : open) {
    for (const Mention* opener : openers) {
      if (opener->command->needs_closer && !follows_determiner(*opener) &&
          opener->last + kWaitForCloser > words_.size()) {
        hold_from(opener->first);
      }
    }
  }
  std::erase_if(mentions_, [](const Mention& m) { return m.command->needs_closer && !m.paired; });
}

float Dictation::evidence_of_words(const Mention& mention, bool opens_run, bool is_alone) const {
  const auto& [first, last, command, paired] = mention;
  std::vector<std::string_view> before;
  for (size_t word = first - std::min(first, kLmContext); opens_run && word < first; ++word) {
    before.push_back(words_[word].key);
    if (words_[word].has_mark) before.clear();
  }
  const bool is_followed = last < words_.size() && !words_[last - 1].has_mark;
  return conventions_.evidence_of_words(*command, before, is_followed ? words_[last].key : "",
                                        is_alone);
}

// Of taking these mentions as commands, whatever the models say.
float Dictation::cost_of(const Reading& reading, bool is_alone) const {
  float cost = 0;
  for (size_t at = reading.first; at < reading.last; ++at) {
    const auto& [first, last, command, paired] = mentions_[at];
    if (paired) {
      cost += kPaired;
      continue;
    }
    const bool opens_run = at == reading.first, ends_text = last == words_.size();
    cost += evidence_of_words(mentions_[at], opens_run, is_alone);
    const float habit = is_alone ? 0 : is_mark(*command) ? kHabitForMark : kHabit;
    cost += opens_run ? command->cost + habit : command->cost / 2;
    if (is_mark(*command) && opens_run) {
      cost += kMark + kAtTheEnd * (ends_text && command->role == kStop);
    } else if (is_mark(*command)) {
      const Command& earlier = *mentions_[at - 1].command;
      cost += kOutOfPlace *
              (needs_words_around(earlier) || (is_mark(earlier) && command->written != "!"));
    } else if (needs_words_around(*command)) {
      cost += kOutOfPlace * (first == 0 || ends_text);
    }
  }
  return cost;
}

std::vector<Dictation::Reading> Dictation::readings_of(size_t first, size_t last) {
  const size_t begin = mentions_[first].first, end = mentions_[last - 1].last;
  const size_t place = std::ranges::lower_bound(plain_, begin) - plain_.begin();
  const size_t before = std::min(place, MarkQuestions::kBefore),
               after = std::min(plain_.size() - place, MarkQuestions::kAfter);
  const bool begins = place <= kLmContext, ends = after <= kLmContext && !text_.open_ended;

  std::vector<Reading> readings;
  // The commands are the words [from, to).
  const auto add = [&](Reading reading, size_t from, size_t to) {
    std::vector<std::string_view> keys;
    for (size_t at = place - before; at < place; ++at) keys.push_back(words_[plain_[at]].key);
    for (size_t at = begin; at < from; ++at) keys.push_back(words_[at].key);
    const size_t gap = keys.size();
    for (size_t at = to; at < end; ++at) keys.push_back(words_[at].key);
    for (size_t at = place; at < place + after; ++at) keys.push_back(words_[plain_[at]].key);
    const size_t far_before = before - std::min(before, kLmContext),
                 far_after = after - std::min(after, kLmContext);
    reading.fit = formatter_.context.fit(
        std::span(keys).subspan(far_before, keys.size() - far_before - far_after), gap - far_before,
        begins, ends);
    const auto commands = std::span(mentions_).subspan(reading.first, reading.last - reading.first);
    const auto wants_mark = [](const Mention& mention) { return parts_clauses(*mention.command); };
    if (!keys.empty() && !commands.empty() && is_mark(*commands[0].command)) {
      // The tagger sets a spoken mark's words off from the rest, and a noun it does not.
      const Mention& mark = commands[0];
      const size_t size = mark.shown_words();
      for (size_t at = size; at-- > 0;) {
        const std::string_view stand_in = mark.command->stand_in;
        keys.insert(keys.begin() + gap, stand_in.empty() ? words_[mark.first + at].key : stand_in);
      }
      reading.fit -= kOutOfPlace * (gap == 0 && mark.command->role == kStop);
      reading.question = questions.ask(std::move(keys), gap + size - 1);
    } else if (gap > 0 && std::ranges::any_of(commands, wants_mark)) {
      reading.question = questions.ask(std::move(keys), gap - 1);
    }
    readings.push_back(reading);
  };
  add({last, last, 0, {}}, end, end);
  for (size_t from = first; from < last; ++from) {
    for (size_t to = from + 1; to <= last; ++to)
      add({from, to, 0, {}}, mentions_[from].first, mentions_[to - 1].last);
  }
  return readings;
}

float Dictation::tagger_score(const Reading& reading) const {
  const auto& [first, last, command, paired] = mentions_[reading.first];
  // Where a recogniser has written a mark, it has heard one.
  const auto nats = [](const PassageWord& word, float chance, float pause) {
    return word.marked() ? 0 : std::min(std::log(chance) + pause_bonus(pause, false), 0.f);
  };
  const auto [comma, stop] = questions.answer(*reading.question);
  const float chance = (command->role == kStop ? kCommaForStop : 1) * comma + stop;
  if (!is_mark(*command))
    return nats(words_[first - 1], chance + kLeastChanceOfBreak, words_[first - 1].pause);
  const bool ends_line = mentions_[reading.last - 1].command->role == kBreak;
  const float after =
      ends_line ? 0 : kWeightAfter * nats(words_[last - 1], chance + kLeastChanceOfMark, 0);
  const auto earlier = questions.answer(*reading.question, mentions_[reading.first].shown_words());
  const float before = earlier.comma + earlier.stop + kLeastChanceOfMark;
  return after + kWeightBefore * (first ? nats(words_[first - 1], before, words_[first - 1].pause)
                                        : std::log(before));
}

float Dictation::score_of(const Reading& reading, bool is_alone) const {
  const float score = reading.fit - cost_of(reading, is_alone);
  if (!reading.question) return score;
  const bool may_be_noun = evidence_of_words(mentions_[reading.first], true, is_alone) > 0;
  return score + std::max(tagger_score(reading), may_be_noun ? -INFINITY : -kMostAgainstMark);
}

const Dictation::Reading& Dictation::best_of(std::span<const Reading> readings,
                                             bool is_alone) const {
  return *std::ranges::max_element(readings, {},
                                   [&](const Reading& own) { return score_of(own, is_alone); });
}

void Dictation::obey(const Mention& mention) {
  const Command& command = *mention.command;
  PassageWord &word = words_[mention.first], &last = words_[mention.last - 1];
  size_t before = mention.first;
  while (before > 0 && changes_[before - 1].dropped) --before;
  PassageWord* previous = before > 0 ? &words_[before - 1] : nullptr;

  // A recogniser's own marks around the command give way to it.
  const bool ended_sentence = last.ends_sentence;
  const bool after_command = previous && changes_[before - 1].joins_previous;
  if (previous && !previous->frozen && (attaches(command) || command.role == kBetween))
    remove_marks(*previous);
  word.trail = command.role == kCloses || command.role == kSuffix ? last.trail : closers_of(last);
  word.text = command.written;
  const bool ends_sentence = command.role == kStop || command.role == kBreak ||
                             (command.role == kCloses && ended_sentence);

  Origin& origin = origin_of(mention.first);
  const Origin& last_origin = origin_of(mention.last - 1);
  origin.last = last_origin.last, origin.pause = last_origin.pause;
  origin.parted = is_mark(command);
  for (size_t at = mention.first + 1; at < mention.last; ++at) changes_[at].dropped = true;
  Change& change = changes_[mention.first];
  change.joins_previous = attaches(command);
  change.joins_next = command.role == kOpens || command.role == kJoins;
  // "Inc." has its full stop, and a stream may have given the mark out.
  change.dropped =
      previous && is_mark(command) && previous->trail.ends_with(command.written) && !after_command;
  if (command.role == kBreak) {
    change.dropped = true, change.line_breaks = command.written;
    if (previous) {
      Origin& ending = origin_of(before - 1);
      ending.parted = true;
      ending.pause = std::max(ending.pause, command.written == "\n" ? kLinePause : kParagraphPause);
      if (ended_sentence && !after_command && !previous->has_mark && !previous->frozen)
        previous->trail = passage_.keep(std::string(previous->trail).append(last.trail));
    }
  }

  if (mention.last == words_.size()) return;
  PassageWord& next = words_[mention.last];
  const bool opened = before == 0 || previous->ends_sentence;
  if (formatter_.casing && (ends_sentence || (command.role == kOpens && opened))) {
    origin_of(mention.last).opens_sentence = true;
  } else if (ended_sentence && !ends_sentence && command.role != kOpens &&
             formatter_.language->rank_of(next.key) && next.key.size() > 1 && next.key[1] != '\'' &&
             letters::capital(next.key) == next.text && !is_settled_[mention.last]) {
    next.text = next.key;
  }
}

void Dictation::restrain_marks(std::span<const Mention> obeyed) {
  const auto forbid_after = [&](size_t end) {
    while (end > 0 && changes_[end - 1].dropped) --end;
    if (end > 0) origin_of(end - 1).mark_cost = kNoMarkCost;
  };
  size_t line = 0, restrained = 0;
  for (const auto& [first, last, command, paired] : obeyed) {
    if (is_mark(*command)) {
      restrained = std::max(restrained, first - std::min(first, kRestraintWithin));
      for (; restrained < std::min(words_.size(), last + kRestraintWithin); ++restrained)
        origin_of(restrained).mark_cost = std::max(origin_of(restrained).mark_cost, kRestraint);
    } else if (command->role == kBetween) {
      forbid_after(first), forbid_after(first + 1);
    } else if (command->role == kOpens && command->written != command->closer) {
      forbid_after(first);
    } else if (command->role == kBreak) {
      if (first - line <= kShortLine + (command->written == "\n")) forbid_after(first);
      line = last;
    }
  }
  if (line > 0 && words_.size() - line <= kShortLine) forbid_after(words_.size());
}

void Dictation::write() {
  // A first judgement shows whether the speaker dictates marks at all.
  std::vector<bool> has_mark;
  for (const std::vector<Reading>& readings : runs_) {
    const Reading& best = best_of(readings, true);
    has_mark.push_back(std::any_of(mentions_.begin() + best.first, mentions_.begin() + best.last,
                                   [](const Mention& own) { return is_mark(*own.command); }));
  }
  const auto marks = std::ranges::count(has_mark, true) + text_.dictates_marks;
  std::vector<Mention> obeyed;
  for (size_t run = 0; run < runs_.size(); ++run) {
    const Reading& best = best_of(runs_[run], marks == (has_mark[run] ? 1 : 0));
    obeyed.insert(obeyed.end(), mentions_.begin() + best.first, mentions_.begin() + best.last);
  }
  for (const Mention& mention : obeyed) obey(mention);
  restrain_marks(obeyed);
  commit();
}

}  // namespace verbeam::formatting

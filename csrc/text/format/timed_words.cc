#include "text/format/timed_words.h"

#include <algorithm>

#include "base/unicode.h"
#include "base/unspaced.h"
#include "text/format/turns.h"

namespace verbeam::formatting {
namespace {

float pause_between(const TimedWord& word, const TimedWord& next) {
  return word.end && next.start ? static_cast<float>(*next.start - *word.end) : 0;
}

// Whether it is written as it was given, but for a mark after it.
bool is_unchanged(std::string_view written, std::string_view given) {
  return written.starts_with(given) &&
         written.find_first_not_of(kSearchMarks, given.size()) == written.npos;
}

void extend(TimedWord& word, const TimedWord& next) {
  if (!word.start) word.start = next.start;
  if (!word.start_frame) word.start_frame = next.start_frame;
  if (next.end) word.end = next.end;
  if (next.end_frame) word.end_frame = next.end_frame;
  if (word.speaker.empty()) word.speaker = next.speaker;
  word.boosted |= next.boosted;
  // A number is wrong if any of its words is.
  if (next.confidence && (!word.confidence || *next.confidence < *word.confidence)) {
    word.confidence = next.confidence;
  }
}

TimedWord merged(std::string_view text, const char* kind, std::span<const TimedWord> sources) {
  TimedWord word = sources.front();
  for (const TimedWord& source : sources.subspan(1)) extend(word, source);
  // Its spoken words told what it is better than its digits can.
  const bool keeps_kind = !word.kind.empty() && (!kind || is_unchanged(text, word.text));
  if (sources.size() > 1 || !keeps_kind) word.kind = kind ? kind : "";
  word.text = text;
  return word;
}

bool is_attached(const TimedWord& word) { return word.attached.value_or(false); }

std::string joined(std::span<const TimedWord> words, bool spaces_all) {
  std::string text;
  for (const TimedWord& word : words) {
    const bool is_spaced = (spaces_all || !is_attached(word)) && !word.text.starts_with('\n');
    if (!text.empty() && is_spaced) text += ' ';
    text += word.text;
  }
  return text;
}

// One stray space says little, so it joins only a piece that could hardly start a word.
bool continues_word(std::string_view piece, size_t leading_spaces) {
  const bool starts_with_sign = std::string_view("-.,:%'/").find(piece[0]) != piece.npos;
  return leading_spaces >= (starts_with_sign ? 1 : 2);
}

void take_written(TimedText& timed, Text& formatted) {
  timed.words = timed.written_words(formatted);
  const bool attaches = std::ranges::any_of(timed.words, is_attached);
  timed.text = attaches ? joined(timed.words, false) : std::move(formatted.text);
}

// Follows words through the text that they came from.
class Spacing {
 public:
  explicit Spacing(std::string_view text) : stretches_(unicode::words_in(text)) {}

  // Whether the next word is attached. Unknown once the text has departed from the words.
  std::optional<bool> pass(std::string_view word) {
    const bool attached = !rest_.empty();
    if (!attached && next_ < stretches_.size()) rest_ = stretches_[next_++];
    if (rest_.starts_with(word)) {
      rest_.remove_prefix(word.size());
      return attached;
    }
    rest_ = {};
    next_ = stretches_.size();
    return std::nullopt;
  }

 private:
  std::vector<std::string_view> stretches_;
  size_t next_ = 0;
  std::string_view rest_;
};

}  // namespace

TimedText TimedText::from_text(std::string text) {
  TimedText timed{std::move(text), {}};
  for (const std::string_view part : unicode::words_in(timed.text)) {
    timed.words.emplace_back().text = part;
  }
  return timed;
}

size_t leading_spaces(std::span<const TimedWord> words) {
  return std::ranges::count_if(words, [](const TimedWord& word) {
    return word.text.starts_with(' ') && word.text.find_first_not_of(' ') != word.text.npos;
  });
}

std::string joined(std::span<const TimedWord> words) { return joined(words, false); }

TimedText TimedText::from_words(std::span<const TimedWord> words, std::string_view written,
                                size_t spaces_before) {
  TimedText timed;
  timed.words.reserve(words.size());
  Spacing spacing(written);
  const size_t spaces = spaces_before + leading_spaces(words);
  std::string_view touching;  // the last part, unless white space followed it
  for (const TimedWord& word : words) {
    TimedWord part = word;
    for (const std::string_view text : unicode::words_in(word.text)) {
      const bool touches = text.data() == word.text.data();
      const bool is_piece = touches && !touching.empty() && continues_word(text, spaces) &&
                            needs_space(touching, text) &&
                            !changes_speaker(timed.words.back().speaker, word);
      const bool usually = is_piece || (touches && !takes_space(touching, text));
      part.text = text;
      part.attached = spacing.pass(text).value_or(word.attached.value_or(usually));
      if (is_piece && *part.attached) {
        extend(timed.words.back(), part);
        timed.words.back().text += text;
      } else {
        timed.words.push_back(part);
      }
      touching = text;
    }
    if (!word.text.ends_with(touching)) touching = {};
  }
  timed.text = joined(timed.words, false);
  return timed;
}

Text TimedText::with_origins() const {
  Text asked;
  asked.text = std::ranges::any_of(words, is_attached) ? joined(words, true) : text;
  asked.origins.reserve(words.size());
  for (uint32_t i = 0; i < words.size(); ++i) {
    const float pause = i + 1 < words.size() ? pause_between(words[i], words[i + 1]) : 0;
    asked.origins.push_back({i, i + 1, pause, words[i].boosted});
  }
  return asked;
}

std::vector<TimedWord> TimedText::written_words(const Text& formatted) const {
  std::vector<TimedWord> written;
  written.reserve(formatted.origins.size());
  const Origin* last = nullptr;
  for (const std::string_view part : unicode::words_in(formatted.text)) {
    const Origin& origin = formatted.origins.at(written.size());
    const auto sources = std::span(words).subspan(origin.first, origin.last - origin.first);
    TimedWord word = merged(part, origin.kind, sources);
    word.attached = is_attached(word) && last && last->last == origin.first &&
                    !needs_space(written.back().text, part);
    written.push_back(std::move(word));
    last = &origin;
  }
  return written;
}

void format_timed(const Formatter& formatter, std::span<TimedText> texts, int threads) {
  const auto bytes_of = [&](size_t item) { return texts[item].text.size(); };
  in_parts(texts.size(), bytes_of, [&](size_t begin, size_t end) {
    std::vector<Text> to_format;
    std::vector<std::vector<TimedText>> turns(end - begin);
    for (size_t item = begin; item < end; ++item) {
      if (has_several_speakers(texts[item].words)) {
        turns[item - begin] = turns_of(texts[item].words);
        for (const TimedText& turn : turns[item - begin]) to_format.push_back(turn.with_origins());
      } else {
        to_format.push_back(texts[item].with_origins());
      }
    }
    formatter.format(to_format, threads);
    auto formatted = to_format.begin();
    for (size_t item = begin; item < end; ++item) {
      TimedText& whole = texts[item];
      if (turns[item - begin].empty()) {
        take_written(whole, *formatted++);
        continue;
      }
      whole = {};
      for (TimedText& turn : turns[item - begin]) {
        take_written(turn, *formatted++);
        if (turn.words.empty()) continue;
        whole.text += whole.text.empty() ? turn.text : ' ' + turn.text;
        std::ranges::move(turn.words, std::back_inserter(whole.words));
      }
    }
  });
}

}  // namespace verbeam::formatting

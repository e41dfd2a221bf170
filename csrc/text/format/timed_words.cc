#include "text/format/timed_words.h"

#include "base/unicode.h"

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

TimedWord merged(std::string_view text, const char* kind, std::span<const TimedWord> sources) {
  TimedWord word = sources.front();
  for (const TimedWord& source : sources.subspan(1)) {
    word.end = source.end;
    word.end_frame = source.end_frame;
    word.boosted |= source.boosted;
    // A number is wrong if any of its words is.
    if (source.confidence && (!word.confidence || *source.confidence < *word.confidence)) {
      word.confidence = source.confidence;
    }
  }
  // Its spoken words told what it is better than its digits can.
  const bool keeps_kind = !word.kind.empty() && (!kind || is_unchanged(text, word.text));
  if (sources.size() > 1 || !keeps_kind) word.kind = kind ? kind : "";
  word.text = text;
  return word;
}

}  // namespace

TimedText TimedText::from_text(std::string text) {
  TimedText timed{std::move(text), {}};
  for (const std::string_view part : unicode::words_in(timed.text)) {
    timed.words.emplace_back().text = part;
  }
  return timed;
}

TimedText TimedText::from_words(std::span<const TimedWord> words) {
  TimedText timed;
  timed.words.reserve(words.size());
  for (const TimedWord& word : words) {
    TimedWord part = word;
    for (const std::string_view text : unicode::words_in(word.text)) {
      part.text = text;
      timed.words.push_back(part);
      timed.text.append(timed.text.empty() ? "" : " ") += text;
    }
  }
  return timed;
}

Text TimedText::request() const {
  Text asked;
  asked.text = text;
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
  for (const std::string_view part : unicode::words_in(formatted.text)) {
    const Origin& origin = formatted.origins.at(written.size());
    const auto sources = std::span(words).subspan(origin.first, origin.last - origin.first);
    written.push_back(merged(part, origin.kind, sources));
  }
  return written;
}

void format_timed(const Formatter& formatter, std::span<TimedText> texts, int threads) {
  const auto bytes_of = [&](size_t item) { return texts[item].text.size(); };
  in_parts(texts.size(), bytes_of, [&](size_t begin, size_t end) {
    std::vector<Text> requests;
    for (size_t item = begin; item < end; ++item) requests.push_back(texts[item].request());
    formatter.format(requests, threads);
    for (size_t item = begin; item < end; ++item) {
      Text& formatted = requests[item - begin];
      texts[item].words = texts[item].written_words(formatted);
      texts[item].text = std::move(formatted.text);
    }
  });
}

}  // namespace verbeam::formatting

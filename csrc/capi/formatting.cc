// Whole texts and live text.

#include <cmath>

#include "base/for_item.h"
#include "capi/formatter.h"
#include "capi/results.h"
#include "capi/status.h"
#include "text/format/live_text.h"

using namespace verbeam;
using namespace verbeam::capi;
using formatting::TimedText;
using formatting::TimedWord;

struct verbeam_live {
  formatting::LiveText text;
};

namespace {

std::string for_c(std::string_view text) {
  std::string shown;
  append_for_c(shown, text);
  return shown;
}

class OwnedWritten : public verbeam_written {
 public:
  explicit OwnedWritten(TimedText written) : verbeam_written{}, held_(std::move(written)) {
    held_.text = for_c(held_.text);
    for (TimedWord& word : held_.words) {
      word.text = for_c(word.text);
      words_.push_back({word.text.c_str(), word.start.value_or(NAN), word.end.value_or(NAN),
                        static_cast<uint32_t>(word.start_frame.value_or(0)),
                        static_cast<uint32_t>(word.end_frame.value_or(0)),
                        static_cast<float>(word.confidence.value_or(NAN)), word.boosted});
      kinds_.push_back(word.kind.empty() ? nullptr : word.kind.c_str());
      speakers_.push_back(word.speaker.empty() ? nullptr : word.speaker.c_str());
    }
    text = held_.text.c_str();
    words = words_.data();
    kinds = kinds_.data();
    speakers = speakers_.data();
    word_count = words_.size();
  }
  OwnedWritten(const OwnedWritten&) = delete;

 private:
  TimedText held_;
  std::vector<verbeam_word> words_;
  std::vector<const char*> kinds_, speakers_;
};

std::vector<TimedWord> copied(const verbeam_word* words, size_t count) {
  const auto known = [](double value) {
    return std::isnan(value) ? std::nullopt : std::optional(value);
  };
  std::vector<TimedWord> copies;
  for (const verbeam_word& word : required_array(words, count, "words")) {
    const std::string name = "words[" + std::to_string(copies.size()) + "].text";
    copies.push_back({std::string(required_text(word.text, name.c_str())), known(word.start),
                      known(word.end), known(word.confidence), word.start_frame, word.end_frame,
                      word.boosted != 0, "", ""});
  }
  return copies;
}

void set_speaker(TimedWord& word, const char* speaker, const char* name) {
  if (speaker) word.speaker = required_text(speaker, name);
}

TimedText spoken_text(const char* text, const char* name) {
  return TimedText::from_text(std::string(required_text(text, name)));
}

void format_into(const verbeam_formatter& formatter, std::span<TimedText> texts,
                 std::span<verbeam_written*> out) {
  format_timed(*formatter.core, texts, formatter.threads);
  std::vector<std::unique_ptr<OwnedWritten>> results;
  for (TimedText& text : texts) results.push_back(std::make_unique<OwnedWritten>(std::move(text)));
  hand_over(results, out);
}

TimedText with_text(std::vector<TimedWord> words) {
  return {formatting::joined(words), std::move(words)};
}

// `step` advances a copy, so that the words are not lost if there is no memory for the result.
template <class Step>
verbeam_written* advanced(verbeam_live& live, Step step) {
  formatting::LiveText next = live.text;
  auto* written = new OwnedWritten(with_text(step(next)));
  live.text = std::move(next);
  return written;
}

}  // namespace

verbeam_status verbeam_format(const verbeam_formatter* formatter, const char* text,
                              verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    TimedText spoken = spoken_text(text, "text");
    format_into(required(formatter, "formatter"), {&spoken, 1}, {&made, 1});
  });
}

verbeam_status verbeam_format_words(const verbeam_formatter* formatter, const verbeam_word* words,
                                    size_t count, verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    TimedText spoken = TimedText::from_words(copied(words, count));
    format_into(required(formatter, "formatter"), {&spoken, 1}, {&made, 1});
  });
}

verbeam_status verbeam_format_turns(const verbeam_formatter* formatter, const verbeam_word* words,
                                    const char* const* speakers, size_t count,
                                    verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    std::vector<TimedWord> said = copied(words, count);
    auto word = said.begin();
    for (const char* speaker : required_array(speakers, count, "speakers")) {
      set_speaker(*word++, speaker, "speakers");
    }
    TimedText spoken = TimedText::from_words(said);
    format_into(required(formatter, "formatter"), {&spoken, 1}, {&made, 1});
  });
}

verbeam_status verbeam_format_batch(const verbeam_formatter* formatter, const char* const* texts,
                                    size_t count, verbeam_written** written) {
  return guarded([&] {
    const auto out = outputs(written, count, "written");
    std::vector<TimedText> spoken;
    for (const char* text : required_array(texts, count, "texts")) {
      for_item(spoken.size(), [&] { spoken.push_back(spoken_text(text, "texts")); });
    }
    format_into(required(formatter, "formatter"), spoken, out);
  });
}

verbeam_status verbeam_format_words_batch(const verbeam_formatter* formatter,
                                          const verbeam_word* const* words,
                                          const size_t* word_counts, size_t count,
                                          verbeam_written** written) {
  return guarded([&] {
    const auto out = outputs(written, count, "written");
    required_array(words, count, "words");
    std::vector<TimedText> spoken;
    for (const size_t word_count : required_array(word_counts, count, "word_counts")) {
      const size_t item = spoken.size();
      for_item(item,
               [&] { spoken.push_back(TimedText::from_words(copied(words[item], word_count))); });
    }
    format_into(required(formatter, "formatter"), spoken, out);
  });
}

void verbeam_written_free(verbeam_written* written) { delete static_cast<OwnedWritten*>(written); }

verbeam_status verbeam_live_create(const verbeam_formatter* formatter, verbeam_live** live) {
  return guarded([&] {
    auto& made = output(live, "live");
    made = new verbeam_live{formatting::LiveText(required(formatter, "formatter").core)};
  });
}

void verbeam_live_free(verbeam_live* live) { delete live; }

verbeam_status verbeam_live_feed(verbeam_live* live, const verbeam_word* words, size_t count,
                                 verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    made = advanced(required(live, "live"),
                    [&](formatting::LiveText& text) { return text.feed(copied(words, count)); });
  });
}

verbeam_status verbeam_live_feed_update(verbeam_live* live, const verbeam_update* update,
                                        double silence, const char* speaker,
                                        verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    const verbeam_update& heard = required(update, "update");
    std::vector<TimedWord> words = copied(heard.final_words, heard.final_count);
    std::vector<TimedWord> guess = copied(heard.tentative_words, heard.tentative_count);
    for (TimedWord& word : words) set_speaker(word, speaker, "speaker");
    for (TimedWord& word : guess) set_speaker(word, speaker, "speaker");
    made = advanced(required(live, "live"),
                    [&](formatting::LiveText& text) { return text.feed(words, guess, silence); });
  });
}

verbeam_status verbeam_live_tentative(const verbeam_live* live, verbeam_written** tentative) {
  return guarded([&] {
    auto& made = output(tentative, "tentative");
    made = new OwnedWritten(with_text(required(live, "live").text.tentative()));
  });
}

verbeam_status verbeam_live_finish(verbeam_live* live, verbeam_written** written) {
  return guarded([&] {
    auto& made = output(written, "written");
    made =
        advanced(required(live, "live"), [](formatting::LiveText& text) { return text.finish(); });
  });
}

verbeam_status verbeam_live_pending(const verbeam_live* live, verbeam_written** pending) {
  return guarded([&] {
    auto& made = output(pending, "pending");
    made = new OwnedWritten(TimedText::from_words(required(live, "live").text.pending()));
  });
}

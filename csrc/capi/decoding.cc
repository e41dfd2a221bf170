// Whole utterances, their alignment, and streams.

#include "capi/emissions.h"
#include "capi/handles.h"
#include "capi/results.h"

using namespace verbeam;
using namespace verbeam::capi;

struct verbeam_stream {
  Stream stream;
  const Decoder& search;  // which the stream keeps alive
  double frame_seconds;
};

verbeam_status verbeam_decode(const verbeam_decoder* decoder, const verbeam_emissions* emissions,
                              const verbeam_boost* boost, size_t nbest,
                              verbeam_transcript** transcript) {
  return guarded([&] {
    auto& made = output(transcript, "transcript");
    const verbeam_decoder& self = required(decoder, "decoder");
    const Utterance utterance{borrowed(required(emissions, "emissions")),
                              boost_for(self, boost).get()};
    made = new OwnedTranscript(self.search->decode(utterance, nbest), self.frame_seconds);
  });
}

verbeam_status verbeam_decode_batch(const verbeam_decoder* decoder,
                                    const verbeam_emissions* emissions,
                                    const verbeam_boost* const* boosts, size_t count, size_t nbest,
                                    verbeam_transcript** transcripts) {
  return guarded([&] {
    const auto out = outputs(transcripts, count, "transcripts");
    const verbeam_decoder& self = required(decoder, "decoder");
    std::vector<Utterance> utterances;
    utterances.reserve(count);
    for (const Emissions& matrix : borrowed(required_array(emissions, count, "emissions"))) {
      const size_t item = utterances.size();
      for_item(item, [&] {
        utterances.push_back({matrix, boost_for(self, boosts ? boosts[item] : nullptr).get()});
      });
    }
    std::vector<std::unique_ptr<OwnedTranscript>> results;
    results.reserve(count);
    for (const auto& found : self.search->decode_batch(utterances, nbest)) {
      results.push_back(std::make_unique<OwnedTranscript>(*found, self.frame_seconds));
    }
    hand_over(results, out);
  });
}

verbeam_status verbeam_align(const verbeam_decoder* decoder, const verbeam_emissions* emissions,
                             const char* text, verbeam_transcript** transcript) {
  static_assert(kUntimed == VERBEAM_UNTIMED);
  return guarded([&] {
    auto& made = output(transcript, "transcript");
    const verbeam_decoder& self = required(decoder, "decoder");
    const Transcript aligned = self.aligner->align(
        {borrowed(required(emissions, "emissions")), required_text(text, "text")});
    made = new OwnedTranscript({&aligned, 1}, self.frame_seconds);
  });
}

verbeam_status verbeam_align_batch(const verbeam_decoder* decoder,
                                   const verbeam_emissions* emissions, const char* const* texts,
                                   size_t count, verbeam_transcript** transcripts) {
  return guarded([&] {
    const auto out = outputs(transcripts, count, "transcripts");
    const verbeam_decoder& self = required(decoder, "decoder");
    required_array(texts, count, "texts");
    std::vector<Aligner::Recording> recordings;
    for (const Emissions& matrix : borrowed(required_array(emissions, count, "emissions"))) {
      const size_t item = recordings.size();
      for_item(item, [&] { recordings.push_back({matrix, required_text(texts[item], "texts")}); });
    }
    std::vector<std::unique_ptr<OwnedTranscript>> results;
    for (const Aligner::Result& result : self.aligner->align_batch(recordings)) {
      const auto* aligned = std::get_if<Transcript>(&result);
      results.push_back(
          aligned ? std::make_unique<OwnedTranscript>(std::span(aligned, 1), self.frame_seconds)
                  : nullptr);
    }
    hand_over(results, out);
  });
}

verbeam_status verbeam_stream_create(const verbeam_decoder* decoder, const verbeam_boost* boost,
                                     int keep_history, verbeam_stream** stream) {
  return guarded([&] {
    auto& made = output(stream, "stream");
    const verbeam_decoder& self = required(decoder, "decoder");
    made = new verbeam_stream{
        {self.search, boost_for(self, boost), keep_history != 0}, *self.search, self.frame_seconds};
  });
}

void verbeam_stream_free(verbeam_stream* stream) { delete stream; }

verbeam_status verbeam_stream_feed(verbeam_stream* stream, const verbeam_emissions* chunk,
                                   verbeam_update** update) {
  return guarded([&] {
    if (update) *update = nullptr;
    verbeam_stream& self = required(stream, "stream");
    const Updates fed = self.stream.feed(borrowed(required(chunk, "chunk")));
    if (update) *update = new OwnedUpdate(fed.updates.front(), fed.words, self.frame_seconds);
  });
}

verbeam_status verbeam_stream_flush(verbeam_stream* stream, verbeam_update** update) {
  return guarded([&] {
    auto& made = output(update, "update");
    verbeam_stream& self = required(stream, "stream");
    const Updates flushed = self.stream.flush();
    made = new OwnedUpdate(flushed.updates.front(), flushed.words, self.frame_seconds);
  });
}

verbeam_status verbeam_stream_feed_batch(verbeam_stream* const* streams,
                                         const verbeam_emissions* chunks, size_t count,
                                         verbeam_update** updates) {
  return guarded([&] {
    const auto out = outputs(updates, count, "updates");
    std::vector<Stream*> fed;
    fed.reserve(count);
    for (verbeam_stream* stream : required_array(streams, count, "streams")) {
      for_item(fed.size(), [&] { fed.push_back(&required(stream, "streams").stream); });
    }
    if (fed.empty()) return;
    const std::vector<Emissions> items = borrowed(required_array(chunks, count, "chunks"));
    std::vector<std::unique_ptr<OwnedUpdate>> results;
    results.reserve(count);
    for (const Updates& run : Stream::feed_batch(streams[0]->search, fed, items)) {
      for (const Update& update : run.updates) {
        const double frame_seconds = streams[results.size()]->frame_seconds;
        results.push_back(std::make_unique<OwnedUpdate>(update, run.words, frame_seconds));
      }
    }
    hand_over(results, out);
  });
}

verbeam_status verbeam_stream_finish(verbeam_stream* stream, verbeam_transcript** transcript) {
  return guarded([&] {
    auto& made = output(transcript, "transcript");
    verbeam_stream& self = required(stream, "stream");
    const Transcript whole = self.stream.finish();
    made = new OwnedTranscript({&whole, 1}, self.frame_seconds);
  });
}

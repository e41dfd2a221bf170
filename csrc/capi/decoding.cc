// Whole utterances, their alignment, and streams.

#include "capi/handles.h"
#include "capi/results.h"
#include "emissions/placement.h"

using namespace verbeam;
using namespace verbeam::capi;

struct verbeam_stream {
  Stream stream;
  const Decoder& search;  // which the stream keeps alive
  double frame_seconds;
};

namespace {

static_assert(static_cast<int>(DType::kFloat32) == VERBEAM_FLOAT32 &&
              static_cast<int>(DType::kFloat16) == VERBEAM_FLOAT16 &&
              static_cast<int>(DType::kBFloat16) == VERBEAM_BFLOAT16);

Emissions borrowed(const verbeam_emissions& given) {
  if (given.type < VERBEAM_FLOAT32 || given.type > VERBEAM_BFLOAT16) {
    reject("the emissions' type must be VERBEAM_FLOAT32, VERBEAM_FLOAT16 or VERBEAM_BFLOAT16, not ",
           given.type);
  }
  if (given.memory != VERBEAM_HOST && given.memory != VERBEAM_CUDA) {
    reject("the emissions' memory must be VERBEAM_HOST or VERBEAM_CUDA, not ", given.memory);
  }
  if (given.frames && !given.data) reject("the emissions' `data` is NULL");
  if (given.frames > PTRDIFF_MAX)
    reject("`frames` is ", given.frames, "; is it a negative number?");
  Emissions emissions{static_cast<const char*>(given.data), given.frames, given.columns};
  emissions.dtype = static_cast<DType>(given.type);
  const ptrdiff_t value_size = size_of(emissions.dtype);
  emissions.token_stride = given.column_stride ? given.column_stride : value_size;
  emissions.frame_stride =
      given.frame_stride ? given.frame_stride : given.columns * emissions.token_stride;
  // Strides that count values would go unnoticed, and read overlapping rows.
  const auto [inner, outer] =
      std::minmax({std::abs(emissions.token_stride), std::abs(emissions.frame_stride)});
  const size_t inner_count =
      inner == std::abs(emissions.token_stride) ? given.columns : given.frames;
  const bool rows_overlap =
      inner < value_size || static_cast<size_t>(outer) <= (inner_count - 1) * inner;
  if (given.columns > 1 &&
      (given.frames > 1 ? rows_overlap : std::abs(emissions.token_stride) < value_size)) {
    reject("with strides of ", emissions.frame_stride, " and ", emissions.token_stride,
           " the emissions' values overlap; strides are in bytes");
  }
  if (given.memory == VERBEAM_CUDA) {
    if (given.cuda_device < 0) reject("there is no CUDA device ", given.cuda_device);
    emissions.device = given.cuda_device;
    emissions.stream = reinterpret_cast<uintptr_t>(given.cuda_stream);
    check_alignment(emissions);
  }
  return emissions;
}

std::vector<Emissions> borrowed(std::span<const verbeam_emissions> batch) {
  std::vector<Emissions> items;
  items.reserve(batch.size());
  for (const verbeam_emissions& given : batch) {
    for_item(items.size(), [&] {
      items.push_back(borrowed(given));
      check_same_place(items.back(), items.front());
    });
  }
  return items;
}

}  // namespace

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
    for (const std::vector<Transcript>& found : self.search->decode_batch(utterances, nbest)) {
      results.push_back(std::make_unique<OwnedTranscript>(found, self.frame_seconds));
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

// Transducers, whose model is the caller's two functions.

#include <cmath>

#include "base/for_item.h"
#include "capi/emissions.h"
#include "capi/handles.h"
#include "capi/results.h"
#include "search/transducer/stream.h"

using namespace verbeam;
using namespace verbeam::capi;
using transducer::Matrix;

struct verbeam_transducer_stream {
  transducer::Stream stream;
  double frame_seconds;
};

namespace {

transducer::ModelFacts facts_of(const verbeam_transducer& model) {
  if (!model.predict || !model.join) reject("the model's `predict` or `join` is NULL");
  const auto durations = required_array(model.durations, model.duration_count, "durations");
  return {model.blank, static_cast<int64_t>(model.state_size),
          std::vector<int64_t>(durations.begin(), durations.end()),
          model.max_symbols ? model.max_symbols : transducer::kUsualMaxSymbols};
}

// Its outputs start as NaN, so that a function that fills too few is found out.
class CallbackModel : public transducer::Model {
 public:
  explicit CallbackModel(const verbeam_transducer& given) : Model(facts_of(given)), given_(given) {}

  void predict(std::span<const uint32_t> tokens, const Matrix& states,
               Matrix& next) const override {
    std::ranges::fill(next.values, NAN);
    check("predict", given_.predict(given_.context, tokens.size(), tokens.data(),
                                    states.values.data(), next.values.data()));
  }

  void join(const Matrix& frames, const Matrix& states, Matrix& logits) const override {
    if (frames.width != given_.frame_width) {
      reject("the frames have a width of ", frames.width, ", but the model's frame_width is ",
             given_.frame_width);
    }
    if (logits.width != given_.logit_count) {
      reject("the model's logit_count is ", given_.logit_count, ", but the decoder's tokens and ",
             "the durations are ", logits.width);
    }
    std::ranges::fill(logits.values, NAN);
    check("join", given_.join(given_.context, frames.rows, frames.values.data(),
                              states.values.data(), logits.values.data()));
  }

 private:
  static void check(const char* function, int result) {
    if (result != 0) reject("the model's ", function, " failed: it returned ", result);
  }

  bool wraps_same(const Model& other) const override {
    const auto fields = [](const verbeam_transducer& of) {
      return std::tie(of.context, of.predict, of.join, of.frame_width, of.logit_count);
    };
    const auto* wrapper = dynamic_cast<const CallbackModel*>(&other);
    return wrapper && fields(wrapper->given_) == fields(given_);
  }

  const verbeam_transducer given_;
};

transducer::Decoder search_of(const verbeam_decoder& decoder) {
  return {{decoder.search, &decoder.search->scorer()}, decoder.search->settings()};
}

}  // namespace

verbeam_status verbeam_decode_transducer(const verbeam_decoder* decoder,
                                         const verbeam_transducer* model,
                                         const verbeam_emissions* encoded,
                                         const verbeam_boost* boost, size_t nbest,
                                         verbeam_transcript** transcript) {
  return guarded([&] {
    auto& made = output(transcript, "transcript");
    const verbeam_decoder& self = required(decoder, "decoder");
    const CallbackModel calls(required(model, "model"));
    const transducer::Utterance utterance{borrowed(required(encoded, "encoded")),
                                          boost_for(self, boost).get()};
    made = new OwnedTranscript(search_of(self).decode(calls, utterance, nbest), self.frame_seconds);
  });
}

verbeam_status verbeam_decode_transducer_batch(const verbeam_decoder* decoder,
                                               const verbeam_transducer* model,
                                               const verbeam_emissions* encoded,
                                               const verbeam_boost* const* boosts, size_t count,
                                               size_t nbest, verbeam_transcript** transcripts) {
  return guarded([&] {
    const auto out = outputs(transcripts, count, "transcripts");
    const verbeam_decoder& self = required(decoder, "decoder");
    const CallbackModel calls(required(model, "model"));
    std::vector<transducer::Utterance> utterances;
    for (const Emissions& frames : borrowed(required_array(encoded, count, "encoded"))) {
      const size_t item = utterances.size();
      for_item(item, [&] {
        utterances.push_back({frames, boost_for(self, boosts ? boosts[item] : nullptr).get()});
      });
    }
    std::vector<std::unique_ptr<OwnedTranscript>> results;
    for (const auto& found : search_of(self).decode_batch(calls, utterances, nbest)) {
      results.push_back(std::make_unique<OwnedTranscript>(found, self.frame_seconds));
    }
    hand_over(results, out);
  });
}

verbeam_status verbeam_transducer_stream_create(const verbeam_decoder* decoder,
                                                const verbeam_transducer* model,
                                                const verbeam_boost* boost, int keep_history,
                                                verbeam_transducer_stream** stream) {
  return guarded([&] {
    auto& made = output(stream, "stream");
    const verbeam_decoder& self = required(decoder, "decoder");
    auto calls = std::make_shared<CallbackModel>(required(model, "model"));
    made = new verbeam_transducer_stream{
        {search_of(self), std::move(calls), boost_for(self, boost), keep_history != 0},
        self.frame_seconds};
  });
}

void verbeam_transducer_stream_free(verbeam_transducer_stream* stream) { delete stream; }

verbeam_status verbeam_transducer_stream_feed(verbeam_transducer_stream* stream,
                                              const verbeam_emissions* chunk,
                                              verbeam_update** update) {
  return guarded([&] {
    if (update) *update = nullptr;
    verbeam_transducer_stream& self = required(stream, "stream");
    const Updates fed = self.stream.feed(borrowed(required(chunk, "chunk")));
    if (update) *update = new OwnedUpdate(fed.updates.front(), fed.words, self.frame_seconds);
  });
}

verbeam_status verbeam_transducer_stream_feed_batch(verbeam_transducer_stream* const* streams,
                                                    const verbeam_emissions* chunks, size_t count,
                                                    verbeam_update** updates) {
  return guarded([&] {
    const auto out = outputs(updates, count, "updates");
    std::vector<transducer::Stream*> searches;
    for (verbeam_transducer_stream* stream : required_array(streams, count, "streams")) {
      for_item(searches.size(), [&] { searches.push_back(&required(stream, "streams").stream); });
    }
    const Updates fed =
        transducer::Stream::feed_batch(searches, borrowed(required_array(chunks, count, "chunks")));
    std::vector<std::unique_ptr<OwnedUpdate>> results;
    for (const Update& update : fed.updates) {
      const double frame_seconds = streams[results.size()]->frame_seconds;
      results.push_back(std::make_unique<OwnedUpdate>(update, fed.words, frame_seconds));
    }
    hand_over(results, out);
  });
}

verbeam_status verbeam_transducer_stream_flush(verbeam_transducer_stream* stream,
                                               verbeam_update** update) {
  return guarded([&] {
    auto& made = output(update, "update");
    verbeam_transducer_stream& self = required(stream, "stream");
    const Updates flushed = self.stream.flush();
    made = new OwnedUpdate(flushed.updates.front(), flushed.words, self.frame_seconds);
  });
}

verbeam_status verbeam_transducer_stream_finish(verbeam_transducer_stream* stream,
                                                verbeam_transcript** transcript) {
  return guarded([&] {
    auto& made = output(transcript, "transcript");
    verbeam_transducer_stream& self = required(stream, "stream");
    const Transcript whole = self.stream.finish();
    made = new OwnedTranscript({&whole, 1}, self.frame_seconds);
  });
}

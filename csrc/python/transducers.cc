#include "python/transducers.h"

#include <pybind11/stl.h>

#include "base/error.h"
#include "python/arrays.h"
#include "python/searches.h"
#include "python/signals.h"
#include "search/transducer/lstm_model.h"
#include "search/transducer/stream.h"

namespace verbeam::python {
namespace {

using transducer::LstmModel;
using transducer::Matrix;
using transducer::Model;

// A copy, since Python may keep it.
template <class T>
py::bytearray copy_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

py::bytearray copy_of(const Matrix& matrix) { return copy_of(std::span(matrix.values)); }

Matrix matrix_in(py::handle array) {
  Borrower borrower;
  const Emissions values = borrower.matrix(array);
  if (values.device != kHost) reject("the array must be in the host's memory");
  return transducer::as_matrix(values);
}

// `calls` is a verbeam.transducers.model.Calls, which checks the shapes.
class PythonModel : public Model {
 public:
  PythonModel(py::object calls, int64_t blank, int64_t state_size, std::vector<int64_t> durations,
              int64_t max_symbols)
      : Model({blank, state_size, std::move(durations), max_symbols}),
        model_(calls.attr("model")),
        calls_(std::move(calls)) {}

  void predict(std::span<const uint32_t> tokens, const Matrix& states,
               Matrix& next) const override {
    const py::gil_scoped_acquire locked;
    fill(next, calls_.attr("predict")(copy_of(tokens), copy_of(states)));
  }

  void join(const Matrix& frames, const Matrix& states, Matrix& logits) const override {
    const py::gil_scoped_acquire locked;
    fill(logits, calls_.attr("join")(copy_of(frames), copy_of(states), logits.rows, logits.width));
  }

 private:
  static void fill(Matrix& out, py::handle array) {
    Matrix given = matrix_in(array);
    if (given.rows != out.rows || given.width != out.width) reject("the model gave a wrong shape");
    out = std::move(given);
  }

  bool wraps_same(const Model& other) const override {
    const auto* wrapper = dynamic_cast<const PythonModel*>(&other);
    return wrapper && wrapper->model_.is(model_);
  }

  py::object model_, calls_;
};

// From a verbeam.transducers.parakeet.Linear.
transducer::LinearWeights linear_in(py::handle linear) {
  return {matrix_in(linear.attr("weights")), matrix_in(linear.attr("bias")).values};
}

std::shared_ptr<LstmModel> make_lstm_model(py::handle embedding, const py::list& layers,
                                           py::handle predictor_projection,
                                           py::handle encoder_projection, py::handle head,
                                           std::string_view activation, int64_t blank,
                                           std::vector<int64_t> durations, int64_t max_symbols) {
  transducer::LstmModelWeights weights{matrix_in(embedding),
                                       {},
                                       linear_in(predictor_projection),
                                       linear_in(encoder_projection),
                                       linear_in(head),
                                       transducer::activation_named(activation)};
  for (const py::handle layer : layers) {
    weights.layers.push_back({linear_in(layer.attr("input")), linear_in(layer.attr("recurrent"))});
  }
  return std::make_shared<LstmModel>(std::move(weights), blank, std::move(durations), max_symbols);
}

py::bytearray predict(const LstmModel& model, const std::vector<uint32_t>& tokens,
                      py::handle states) {
  Matrix next;
  model.predict(tokens, matrix_in(states), next);
  return copy_of(next);
}

py::bytearray join(const LstmModel& model, py::handle frames, py::handle states) {
  Matrix logits{0, model.logit_count()};
  model.join(model.project(matrix_in(frames)), matrix_in(states), logits);
  return copy_of(logits);
}

using BoundStream = StreamWithResults<transducer::Stream>;

// A tuple, so that no other thread can take a stream away while the GIL is released.
py::list feed_batch(const py::tuple& handles, py::handle chunks, py::handle lengths) {
  std::vector<BoundStream*> bound;
  std::vector<transducer::Stream*> streams;
  for (const py::handle handle : handles) {
    streams.push_back(&bound.emplace_back(&handle.cast<BoundStream&>())->stream);
  }
  Borrower borrower;
  const std::vector<Emissions> items = borrower.batch(chunks, lengths);
  Updates fed = without_gil([&] { return transducer::Stream::feed_batch(streams, items); });
  py::list updates;
  BoundStream::add_updates(fed, bound, updates);
  return updates;
}

struct BoundDecoder {
  transducer::Decoder decoder;
  Results results;

  py::object decode(const Model& model, py::handle encoded, const Boost* boost,
                    int64_t nbest) const {
    Borrower borrower;
    const transducer::Utterance utterance{borrower.matrix(encoded), boost};
    return results.transcript(without_gil([&] { return decoder.decode(model, utterance, nbest); }));
  }

  py::list decode_batch(const Model& model, py::handle batch, py::handle lengths, py::handle boosts,
                        int64_t nbest) const {
    Borrower borrower;
    const auto utterances =
        with_boosts<transducer::Utterance>(borrower.batch(batch, lengths), boosts);
    const auto found = without_gil([&] { return decoder.decode_batch(model, utterances, nbest); });
    std::vector<PackedTranscript::Pointer> packed;
    for (const auto& ranked : found) packed.push_back(PackedTranscript::pack(ranked));
    return results.transcripts(std::move(packed));
  }

  std::unique_ptr<BoundStream> stream(std::shared_ptr<Model> model, std::shared_ptr<Boost> boost,
                                      bool keep_history) const {
    return std::unique_ptr<BoundStream>(
        new BoundStream{{decoder, std::move(model), std::move(boost), keep_history}, results});
  }
};

}  // namespace

py::object bound(transducer::Decoder decoder, const Results& results) {
  return py::cast(BoundDecoder{std::move(decoder), results});
}

void bind_transducers(py::module_& module) {
  module.attr("USUAL_MAX_SYMBOLS") = transducer::kUsualMaxSymbols;
  py::class_<Model, std::shared_ptr<Model>>(module, "Transducer");
  py::class_<PythonModel, Model, std::shared_ptr<PythonModel>>(module, "PythonTransducer")
      .def(py::init<py::object, int64_t, int64_t, std::vector<int64_t>, int64_t>());
  py::class_<LstmModel, Model, std::shared_ptr<LstmModel>>(module, "LstmTransducer")
      .def(py::init(&make_lstm_model))
      .def("state_size", [](const LstmModel& model) { return model.facts.state_size; })
      .def("predict", &predict)
      .def("join", &join);
  py::class_<BoundStream>(module, "TransducerStream")
      .def("feed", &BoundStream::feed)
      .def("flush", &BoundStream::flush)
      .def("finish", &BoundStream::finish)
      .def_static("feed_batch", &feed_batch);
  py::class_<BoundDecoder>(module, "TransducerDecoder")
      .def("decode", &BoundDecoder::decode)
      .def("decode_batch", &BoundDecoder::decode_batch)
      .def("stream", &BoundDecoder::stream);
}

}  // namespace verbeam::python

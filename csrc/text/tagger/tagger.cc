#include "text/tagger/tagger.h"

#include <forward_list>

#include "base/error.h"
#include "base/json.h"
#include "base/mapped_file.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "text/tagger/compact_network.h"
#include "text/tagger/tensor_file.h"

namespace verbeam::formatting {
namespace {

constexpr uint64_t kNewestVersion = 2;

// Runs `work`, and puts `context` before any rejection.
template <class Work>
auto within(const std::string& context, Work work) {
  try {
    return work();
  } catch (const std::invalid_argument& error) {
    reject(context, ": ", error.what());
  }
}

Heads heads_in(const Json& settings) {
  Heads heads;
  for (const auto& [name, labels] : settings.at("heads").object("heads")) {
    std::vector<std::string>& listed = heads[name];
    for (const Json& label : labels.array("a head")) listed.push_back(label.string("a label"));
  }
  check_heads(heads);
  return heads;
}

// A network, and the embedding tables that it views.
struct LoadedNetwork {
  Table add_table(const TensorFile& file, const std::string& name, size_t rows, size_t width) {
    Table table{rows, width};
    const TensorFile::Tensor& stored = file.tensor(name, {rows, width});
    // Tables are most of the model, so bytes stay bytes.
    if (stored.type == "I8" && file.is_scaled(name)) {
      table.steps = reinterpret_cast<const int8_t*>(bytes.emplace_front(stored.bytes).data());
      table.scales = floats.emplace_front(file.scales(name, rows)).data();
    } else {
      table.values = floats.emplace_front(file.floats(name, {rows, width})).data();
    }
    return table;
  }

  std::forward_list<std::string> bytes;
  std::forward_list<std::vector<float>> floats;
  std::optional<CompactNetwork> network;
};

Linear read_linear(const TensorFile& file, const std::string& name, size_t outputs, size_t inputs) {
  return {file.floats(name + ".weight", {outputs, inputs}), file.floats(name + ".bias", {outputs}),
          inputs};
}

// The names are those of torch's LSTM.
Lstm read_lstm(const TensorFile& file, size_t depth, const char* direction, size_t hidden,
               size_t inputs) {
  const auto floats = [&](const char* part, const Shape& shape) {
    return file.floats(concatenate("encoder.layers.", depth, '.', part, '_', direction), shape);
  };
  const size_t gates = 4 * hidden;
  std::vector<float> bias = floats("bias_ih", {gates});
  const std::vector<float> recurrent_bias = floats("bias_hh", {gates});
  for (size_t i = 0; i < gates; ++i) bias[i] += recurrent_bias[i];
  // The recurrent product is added to the input's, so its bias only gives the size.
  return {Linear(floats("weight_ih", {gates, inputs}), bias, inputs),
          Linear(floats("weight_hh", {gates, hidden}), bias, hidden)};
}

}  // namespace

void check_heads(const Heads& heads) {
  const Heads fixed{{"marks", {"", ",", ".", "?"}},
                    {"cases", {"lower", "capital", "upper", "mixed"}}};
  const auto shown = [](const std::vector<std::string>& labels) {
    return examples_of(std::vector<std::string_view>(labels.begin(), labels.end()));
  };
  for (const auto& [name, labels] : heads) {
    if (fixed.contains(name) && labels != fixed.at(name)) {
      reject("a tagger's ", name, " must be ", shown(fixed.at(name)), ", not ", shown(labels));
    }
    if (labels.empty() || labels.size() > INT16_MAX) {
      reject("a tagger has 1 to ", INT16_MAX, " ", name, ", not ", labels.size());
    }
  }
}

std::shared_ptr<const Network> load_compact_network(const CompactFiles& files,
                                                    const Heads& wanted) {
  const Json settings = Json::parse(files.settings, "tagger.json");
  const auto size = [&](const char* name) -> size_t {
    const uint64_t value = settings.at("encoder").at(name).count(name);
    if (value < 1 || value > INT32_MAX) {
      reject(name, " must be from 1 to ", INT32_MAX, ", not ", value);
    }
    return value;
  };
  const size_t hidden = size("hidden"), width = size("width");
  const size_t embedded = size("piece_width") + size("pair_width");
  const std::string listing = [&] {
    std::string lines;
    for (const std::string_view piece : unicode::words_in(files.vocabulary)) {
      lines.append(piece) += '\n';
    }
    return lines;
  }();
  CompactPieces pieces(listing);
  if (pieces.size() < 2) reject("its vocabulary lacks the two reserved pieces");

  const TensorFile file = within("model.safetensors", [&] { return TensorFile(files.weights); });
  const auto loaded = std::make_shared<LoadedNetwork>();
  CompactWeights weights{};
  weights.pieces =
      loaded->add_table(file, "encoder.pieces.weight", pieces.size(), size("piece_width"));
  weights.pairs =
      loaded->add_table(file, "encoder.pairs.weight", size("pair_buckets"), size("pair_width"));
  for (size_t depth = 0; depth < size("layers"); ++depth) {
    const size_t inputs = depth ? 2 * hidden : embedded;
    weights.layers.push_back({read_lstm(file, depth, "l0", hidden, inputs),
                              read_lstm(file, depth, "l0_reverse", hidden, inputs)});
  }
  weights.mix = read_linear(file, "encoder.mix", width, 2 * hidden + embedded);
  // A head that is not wanted must fit too, or the folder is a mix of two models.
  for (const auto& [name, labels] : heads_in(settings)) {
    file.tensor("heads." + name + ".weight", {labels.size(), width});
  }
  const auto head = [&](const std::string& name) {
    if (!wanted.contains(name)) return Linear();
    return read_linear(file, "heads." + name, wanted.at(name).size(), width);
  };
  weights.tags = head("tags");
  weights.spans = head("spans");
  weights.classes = head("classes");
  weights.marks = head("marks");
  weights.cases = head("cases");
  return {loaded, &loaded->network.emplace(std::move(pieces), std::move(weights))};
}

Tagger read_tagger(const std::string& folder) {
  const std::string context = "cannot read the tagger in " + folder;
  return within(context, [&] {
    const std::string text = read_text(folder + "/tagger.json");
    const Json settings = Json::parse(text, "tagger.json");
    if (const std::string& format = settings.at("format").string("format");
        format != "verbeam-tagger") {
      reject("its format is ", in_quotes(format));
    }
    if (const uint64_t version = settings.at("version").count("version");
        version > kNewestVersion) {
      reject("its version, ", version, ", needs a newer verbeam");
    }
    Tagger tagger{settings.at("language").string("language"), heads_in(settings), {}, {}};
    const std::string mixed_case = read_text(folder + "/mixed_case.txt");
    for (const std::string_view word : unicode::words_in(mixed_case)) {
      tagger.mixed_case.emplace_back(word);
    }
    if (settings.at("encoder").at("type").string("the encoder's type") != "compact") return tagger;
    tagger.load_network = [folder, context, text](const Heads& wanted) {
      return within(context, [&] {
        const std::string vocabulary = read_text(folder + "/vocab.txt");
        const Mapping weights(InputFile(folder + "/model.safetensors"));
        return load_compact_network({text, vocabulary, weights.bytes()}, wanted);
      });
    };
    return tagger;
  });
}

}  // namespace verbeam::formatting

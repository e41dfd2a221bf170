#include <pybind11/stl.h>

#include <cstring>

#include "base/error.h"
#include "base/thread_pool.h"
#include "python/bindings.h"
#include "python/signals.h"
#include "python/strings.h"
#include "text/tagger/compact_network.h"
#include "text/format/formatter.h"
#include "text/en/readings/normalizer.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;
using Strings = std::vector<std::string>;

// Enough to fill a GPU, and a bound on the memory that a batch of any size takes.
constexpr size_t kBytesAtOnce = 1 << 21;

std::string render_labels(const Strings& words, const Strings& labels, const Strings& classes) {
  if (labels.size() != words.size() || classes.size() != words.size()) {
    reject(words.size(), " words have ", labels.size(), " tags and ", classes.size(), " classes");
  }
  std::vector<fm::Tag> tags;
  for (const std::string& label : labels) tags.push_back(fm::Tag::parse(label));
  std::vector<fm::TaggedWord> tagged;
  uint32_t run = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    run += i > 0 && classes[i] != classes[i - 1];
    tagged.push_back({words[i], &tags[i], run});
  }
  std::vector<uint32_t> order;
  std::vector<fm::WrittenToken> tokens;
  swap_order(tagged, order);
  render(tagged, order, tokens);
  return join(tokens);
}

// The items of a contiguous array, which must outlive them.
template <class T>
std::span<const T> items_of(py::handle array) {
  const py::buffer_info info = array.cast<py::buffer>().request();
  if (!info.item_type_is_equivalent_to<T>() || !PyBuffer_IsContiguous(info.view(), 'C')) {
    reject("expected a contiguous array of type ", py::format_descriptor<T>::format());
  }
  return {static_cast<const T*>(info.ptr), static_cast<size_t>(info.size)};
}

template <class T>
py::bytearray bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

// (values, scales or None)
fm::Table table_of(const py::tuple& parts) {
  fm::Table table{py::len(parts[0]), py::len(parts[0][py::int_(0)])};
  if (parts[1].is_none()) {
    table.values = items_of<float>(parts[0]).data();
  } else {
    table.steps = items_of<int8_t>(parts[0]).data();
    table.scales = items_of<float>(parts[1]).data();
  }
  return table;
}

// (weights, bias), or None
fm::Linear linear_of(py::handle layer) {
  if (layer.is_none()) return {};
  const auto parts = layer.cast<py::tuple>();
  const auto weights = items_of<float>(parts[0]), bias = items_of<float>(parts[1]);
  return {weights, bias, weights.size() / bias.size()};
}

// `lstms` lists each direction's input and recurrent weights; `rest` has the mix and the heads.
std::shared_ptr<fm::Network> compact_network(const fm::CompactPieces& pieces,
                                             const py::tuple& tables, const py::list& lstms,
                                             const py::list& rest) {
  fm::CompactWeights weights{table_of(tables[0]), table_of(tables[1]), {},
                             linear_of(rest[0]),  linear_of(rest[1]),  linear_of(rest[2]),
                             linear_of(rest[3]),  linear_of(rest[4]), linear_of(rest[5])};
  for (size_t i = 0; i < lstms.size(); i += 4) {
    weights.layers.push_back({fm::Lstm{linear_of(lstms[i]), linear_of(lstms[i + 1])},
                              fm::Lstm{linear_of(lstms[i + 2]), linear_of(lstms[i + 3])}});
  }
  return std::make_shared<fm::CompactNetwork>(pieces, std::move(weights));
}

// A network in Python. It gets the windows' lengths and all their words, as ids if there are
// `pieces`, and gives their decisions.
class HostedNetwork : public fm::Network {
 public:
  HostedNetwork(py::function decide, std::optional<fm::CompactPieces> pieces)
      : decide_(std::move(decide)), pieces_(std::move(pieces)) {}

  void run(std::span<const fm::Window> windows, int threads) const override {
    std::vector<int64_t> lengths, starts{0};
    for (const fm::Window& window : windows) {
      lengths.push_back(window.words.size());
      starts.push_back(starts.back() + lengths.back());
    }
    std::vector<std::array<int32_t, 2>> ids(pieces_ ? starts.back() : 0);
    parallel_for(pieces_ ? windows.size() : 0, threads, [&](size_t i) {
      std::ranges::transform(windows[i].words, &ids[starts[i]],
                             [&](std::string_view word) { return pieces_->ids(word); });
    });

    const py::gil_scoped_acquire acquired;
    py::list words;
    for (size_t i = 0; !pieces_ && i < windows.size(); ++i) {
      for (const std::string_view word : windows[i].words) words.append(word);
    }
    const py::object result =
        decide_(bytes_of(lengths), pieces_ ? py::object(bytes_of(ids)) : py::object(words));
    const auto decisions = std::as_bytes(items_of<int16_t>(result));
    constexpr size_t kSize = sizeof(fm::Decision);
    if (decisions.size() != starts.back() * kSize) reject("the network left some words undecided");
    for (size_t i = 0; i < windows.size(); ++i) {
      std::memcpy(windows[i].decisions, &decisions[starts[i] * kSize], lengths[i] * kSize);
    }
  }

 private:
  py::function decide_;
  std::optional<fm::CompactPieces> pieces_;
};

// `heads` has the [words, labels] logits of tags, spans, classes, marks and cases.
py::bytearray decide_words(size_t count, const py::list& heads) {
  std::span<const float> all[5];
  for (size_t head = 0; head < 5; ++head) all[head] = items_of<float>(heads[head]);
  std::vector<fm::Decision> decisions;
  for (size_t i = 0; i < count; ++i) {
    const auto row = [&](int head) {
      const size_t size = all[head].size() / count;
      return all[head].subspan(i * size, size);
    };
    decisions.push_back(fm::decide({row(0), row(1), row(2), row(3), row(4)}));
  }
  return bytes_of(decisions);
}

// An item is a str, or the text, its words' pauses and boosts, how many of them are frozen, whether
// more may follow and whether to explain.
fm::Text text_from(py::handle item) {
  fm::Text text;
  if (!py::isinstance<py::tuple>(item)) {
    text.text = utf8(item);
    return text;
  }
  const auto [words, pauses, boosts, frozen, open_ended, explain] =
      item.cast<std::tuple<py::str, std::vector<float>, std::vector<bool>, size_t, bool, bool>>();
  text.text = utf8(words);
  for (uint32_t i = 0; i < pauses.size(); ++i) {
    text.origins.push_back({i, i + 1, pauses[i], boosts.at(i)});
  }
  text.frozen = frozen;
  text.open_ended = open_ended;
  if (explain) text.explanation.emplace();
  return text;
}

py::tuple details_of(const fm::Text& text) {
  py::list origins, explanation;
  for (const fm::Origin& origin : text.origins) {
    origins.append(py::make_tuple(origin.first, origin.last, origin.unbroken));
  }
  for (size_t i = 0; text.explanation && i < text.explanation->size(); ++i) {
    const auto& [word, tag, swapped_tag, semiotic_class] = (*text.explanation)[i];
    explanation.append(py::make_tuple(word, tag, swapped_tag, semiotic_class));
  }
  return py::make_tuple(text.text, origins, explanation);
}

py::list format_items(const fm::Formatter& formatter, const py::tuple& items, int threads) {
  py::list results;
  std::vector<fm::Text> texts;
  for (size_t begin = 0; begin < items.size(); begin += texts.size()) {
    texts.clear();
    for (size_t bytes = 0; bytes < kBytesAtOnce && begin + texts.size() < items.size();) {
      texts.push_back(text_from(items[begin + texts.size()]));
      bytes += texts.back().text.size() + 32;
    }
    without_gil([&] { formatter.format(texts, threads); });
    for (size_t i = 0; i < texts.size(); ++i) {
      const bool plain = !py::isinstance<py::tuple>(items[begin + i]);
      results.append(plain ? py::object(py::str(texts[i].text)) : details_of(texts[i]));
    }
  }
  return results;
}

}  // namespace

void bind_formatting(py::module_& module) {
  module.def("render_tags", &render_labels);
  module.def("move_kind", [](std::string_view label) {
    const fm::Tag tag = fm::Tag::parse(label);
    return tag.deletes() ? 4 : static_cast<int>(tag.swap);
  });
  module.def("decide_words", &decide_words);
  module.attr("TAG_CHOICES") = fm::kTagChoices;
  module.attr("LONGEST_SPAN") = fm::kLongestSpan;

  py::class_<fm::CompactPieces>(module, "CompactPieces")
      .def(py::init<std::string_view>())
      .def("ids", &fm::CompactPieces::ids);
  py::class_<fm::Network, std::shared_ptr<fm::Network>>(module, "Network")
      .def_static("compact", &compact_network, py::keep_alive<0, 2>())
      .def_static("hosted", [](py::function decide, std::optional<fm::CompactPieces> pieces) {
        return std::shared_ptr<fm::Network>(
            new HostedNetwork(std::move(decide), std::move(pieces)));
      });

  using Formatter = fm::Formatter;
  py::class_<Formatter>(module, "Formatter")
      .def(py::init([](bool punctuation, bool casing, bool english) {
        Formatter formatter;
        formatter.punctuation = punctuation, formatter.casing = casing;
        formatter.language = english ? text::find_language("en") : nullptr;
        return formatter;
      }))
      .def(
          "use_network",
          [](Formatter& self, std::shared_ptr<fm::Network> network) { self.network = network; },
          py::keep_alive<1, 2>())
      .def(
          "use_tags",
          [](Formatter& self, Strings tags, Strings spans, Strings classes, bool check) {
            self.rewriter.emplace(fm::Labels{tags, spans, classes}, check ? self.language : nullptr);
          })
      .def("use_heads", [](Formatter& self, const Strings& mixed) { self.heads.emplace(mixed); })
      .def("use_lm",
           [](Formatter& self, std::shared_ptr<LanguageModel> model,
              decltype(fm::HyperStringSettings::bonuses) bonuses, float beam) {
             self.hyper_string.emplace(model, fm::HyperStringSettings{bonuses, beam});
           })
      .def("format", &format_items);
}

}  // namespace verbeam::python

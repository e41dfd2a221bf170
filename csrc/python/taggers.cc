// Tags, networks and taggers: what a formatter is made from.

#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include <cstring>

#include "base/error.h"
#include "base/thread_pool.h"
#include "python/formatting.h"
#include "text/tagger/compact_network.h"
#include "text/tagger/tagger.h"
#include "text/tagger/tags.h"

namespace verbeam::python {
namespace {

namespace fm = formatting;
using Strings = std::vector<std::string>;
using NetworkPointer = std::shared_ptr<fm::Network>;
using GivenReach = std::optional<fm::Reach>;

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

// What a tag does to its word's place.
enum class Move {
  kStays = static_cast<int>(fm::Swap::kNone),
  kPrevious = static_cast<int>(fm::Swap::kPrevious),
  kNext = static_cast<int>(fm::Swap::kNext),
  kRunStart = static_cast<int>(fm::Swap::kRunStart),
  kDeleted
};

Move move_kind(std::string_view label) {
  const fm::Tag tag = fm::Tag::parse(label);
  return tag.deletes() ? Move::kDeleted : static_cast<Move>(tag.swap);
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

// A network in Python. It gets the windows' lengths and all their words, as ids if there are
// `pieces`, and gives their decisions.
class HostedNetwork : public fm::Network {
 public:
  HostedNetwork(py::function decide, std::optional<fm::CompactPieces> pieces, GivenReach reach)
      : decide_(std::move(decide)),
        pieces_(std::move(pieces)),
        reach_(reach.value_or(pieces_ ? fm::CompactNetwork::kReach : Network::reach())) {}

  fm::Reach reach() const override { return reach_; }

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
  fm::Reach reach_;
};

// `heads` has [words, labels] logits under the names of those that the model has.
py::bytearray decide_words(size_t count, const py::dict& heads) {
  const auto all_of = [&](const char* name) {
    return heads.contains(name) ? items_of<float>(heads[name]) : std::span<const float>();
  };
  const fm::Logits all{all_of("tags"), all_of("spans"), all_of("classes"), all_of("marks"),
                       all_of("cases")};
  std::vector<fm::Decision> decisions;
  for (size_t i = 0; i < count; ++i) {
    const auto row = [&](std::span<const float> head) {
      const size_t size = head.size() / count;
      return head.subspan(i * size, size);
    };
    decisions.push_back(fm::decide(
        {row(all.tags), row(all.spans), row(all.classes), row(all.marks), row(all.cases)}));
  }
  return bytes_of(decisions);
}

NetworkPointer compact_network(std::string_view settings, std::string_view vocabulary,
                               std::string_view weights, const fm::Heads& wanted) {
  try {
    return std::const_pointer_cast<fm::Network>(
        fm::load_compact_network({settings, vocabulary, weights}, wanted));
  } catch (const std::invalid_argument& error) {
    reject("cannot load the tagger: ", error.what());
  }
}

// Call its `load_network`, and destroy it, with the GIL.
fm::Tagger python_tagger(std::string language, fm::Heads heads, Strings mixed_case,
                         py::function load_network) {
  return {std::move(language), std::move(heads), std::move(mixed_case),
          [load_network](const fm::Heads& wanted) {
            return load_network(wanted).cast<NetworkPointer>();
          }};
}

std::optional<fm::Tagger> read_compact(const std::string& folder) {
  fm::Tagger tagger = fm::read_tagger(folder);
  return tagger.load_network ? std::optional(std::move(tagger)) : std::nullopt;
}

}  // namespace

void bind_taggers(py::module_& module) {
  module.def("render_tags", &render_labels);
  py::native_enum<Move>(module, "Move", "enum.IntEnum")
      .value("STAYS", Move::kStays)
      .value("PREVIOUS", Move::kPrevious)
      .value("NEXT", Move::kNext)
      .value("RUN_START", Move::kRunStart)
      .value("DELETED", Move::kDeleted)
      .finalize();
  module.def("move_kind", &move_kind);
  module.def("decide_words", &decide_words);
  module.attr("TAG_CHOICES") = fm::kTagChoices;

  py::class_<fm::CompactPieces>(module, "CompactPieces")
      .def(py::init<std::string_view>())
      .def("ids", &fm::CompactPieces::ids);
  py::class_<fm::Reach>(module, "Reach")
      .def(py::init<size_t, size_t>(), py::arg("core"), py::arg("margin"));
  py::class_<fm::Network, NetworkPointer>(module, "Network")
      .def_static("compact", &compact_network)
      .def_static("hosted", [](py::function decide, std::optional<fm::CompactPieces> pieces,
                               GivenReach reach) {
        return NetworkPointer(new HostedNetwork(std::move(decide), std::move(pieces), reach));
      });
  py::class_<fm::Tagger>(module, "Tagger")
      .def(py::init(&python_tagger))
      .def_static("read_compact", &read_compact);
}

}  // namespace verbeam::python

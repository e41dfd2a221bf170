#include "search/ctc/cuda/tables.h"

#include "search/ctc/cuda/counts.h"

namespace verbeam::cuda {
namespace {

constexpr size_t kMostCarriedBytes = 1 << 20, kMostTrips = 8;

// Each calls visit(pointer, count) for all the arrays of a view.
template <class Visit>
void each_array(LexiconView& view, Visit visit) {
  visit(view.tokens, view.token_count);
  visit(view.bytes, view.byte_count);
  visit(view.entries, view.entry_count);
  visit(view.trie.nodes, view.trie.size);
}

template <class Visit>
void each_array(LmView& view, Visit visit) {
  visit(view.unigrams, view.word_count);
  visit(view.sections, view.order - 1);
  visit(view.cells, view.cell_count);
}

template <class Visit>
void each_array(BoostView& view, Visit visit) {
  visit(view.trie.nodes, view.trie.size);
  visit(view.nodes, view.trie.size);
  visit(view.phrases, view.phrase_count);
  visit(view.reliefs, view.relief_count);
}

// The emulator cannot see a kernel follow a pointer to the host's memory, which a GPU faults on.
static_assert(sizeof(LexiconView) == 64 && sizeof(LmView) == 48 && sizeof(BoostView) == 56,
              "if a view has gained an array, list it in each_array(); then correct the size here");

template <class View>
struct Uploaded {
  View view;
  std::shared_ptr<char> memory;
};

size_t padded(size_t bytes) { return (bytes + 255) / 256 * 256; }

template <class View>
size_t bytes_of(View view) {
  size_t bytes = 0;
  each_array(view, [&](auto* array, size_t count) { bytes += padded(count * sizeof *array); });
  return bytes;
}

// The view of its arrays if they lay in a row from `next`. Calls copy(to, from, bytes) for each.
template <class View, class Copy>
View moved_to(char* next, View view, Copy copy) {
  each_array(view, [&]<class T>(const T*& array, size_t count) {
    if (count) copy(next, array, count * sizeof(T));
    array = count ? reinterpret_cast<const T*>(next) : nullptr;
    next += padded(count * sizeof(T));
  });
  return view;
}

template <class View>
Uploaded<View> upload(Runtime& runtime, View view, StreamHandle stream) {
  std::shared_ptr<char> memory = runtime.allocate(Memory::kDevice, bytes_of(view));
  view = moved_to(memory.get(), view, [&](auto... copy) { runtime.copy(copy..., stream); });
  runtime.wait(stream);  // other streams will read it too
  ++counts.table_uploads;
  return {view, std::move(memory)};
}

template <class Table>
auto view_on(Device& device, const Table& table, StreamHandle stream) {
  const auto make = [&] { return upload(device.runtime(), table.view(), stream); };
  return table.device_copies.template on<decltype(make())>(&device, make).view;
}

}  // namespace

bool choose_to_carry(const Boost& boost) {
  if (carried_bytes(boost) > kMostCarriedBytes) return false;
  // Kept beside the list's copies, under a key that is no device's.
  const auto make = [] { return std::make_unique<std::atomic<size_t>>(0); };
  return ++*boost.device_copies.on<decltype(make())>(&kMostTrips, make) <= kMostTrips;
}

size_t carried_bytes(const Boost& boost) { return bytes_of(boost.view()); }

void write_carried(const Boost& boost, char* to) {
  moved_to(to, boost.view(), [](auto... copy) { memcpy(copy...); });
}

Rules rules_on(Device& device, const Setup& setup, char* carried, StreamHandle stream) {
  Rules rules = setup.rules;
  rules.lexicon = view_on(device, *setup.lexicon, stream);
  if (setup.lexicon->lm()) rules.lm = view_on(device, *setup.lexicon->lm(), stream);
  if (carried) {
    rules.boost = moved_to(carried, rules.boost, [](auto...) {});
  } else if (setup.boost) {
    rules.boost = view_on(device, *setup.boost, stream);
  }
  return rules;
}

}  // namespace verbeam::cuda

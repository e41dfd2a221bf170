#include "search/ctc/cuda/tables.h"

#include "search/ctc/cuda/counts.h"

namespace verbeam::cuda {
namespace {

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
Uploaded<View> upload(Runtime& runtime, View view, StreamHandle stream) {
  size_t bytes = 0;
  each_array(view, [&](auto* array, size_t count) { bytes += padded(count * sizeof *array); });
  std::shared_ptr<char> memory = runtime.allocate(Memory::kDevice, bytes);
  char* next = memory.get();
  each_array(view, [&]<class T>(const T*& array, size_t count) {
    if (count) runtime.copy(next, array, count * sizeof(T), stream);
    array = count ? reinterpret_cast<const T*>(next) : nullptr;
    next += padded(count * sizeof(T));
  });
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

Rules rules_on(Device& device, const Setup& setup, StreamHandle stream) {
  Rules rules = setup.rules;
  rules.lexicon = view_on(device, *setup.lexicon, stream);
  if (setup.lexicon->lm()) rules.lm = view_on(device, *setup.lexicon->lm(), stream);
  if (setup.boost) rules.boost = view_on(device, *setup.boost, stream);
  return rules;
}

}  // namespace verbeam::cuda

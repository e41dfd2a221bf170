#include "lm/model_builder.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/trie.h"
#include "lm/section_layout.h"

namespace verbeam {
namespace {

constexpr double kFewestSlotsPerNgram = 1.08;
constexpr double kMostSlotsPerNgram = 1.4;

// Fewer slots mean longer probes. We take as many as fit, with the words and their trie, in what
// KenLM's probing layout needs: 1.5 slots for each n-gram, and 26 bytes for each word.
double affordable_slots_per_ngram(std::span<const uint64_t> counts, size_t word_bytes) {
  double dense_bytes = 1;
  for (size_t n = 2; n <= counts.size(); ++n) {
    dense_bytes += 4.0 * cells_per_slot(n, counts.size()) * counts[n - 1];
  }
  const double budget = 0.995 * (1.5 * dense_bytes + 26.0 * counts[0]) - word_bytes;
  return std::clamp(budget / dense_bytes, kFewestSlotsPerNgram, kMostSlotsPerNgram);
}

WordId required_word(const Vocabulary& vocabulary, std::string_view word) {
  const WordId id = vocabulary.find(word);
  if (id == kNoWord) reject("the model has no unigram ", word);
  return id;
}

}  // namespace

struct ModelBuilder::Storage {
  std::vector<uint64_t> counts;
  std::vector<Weights> unigrams;
  std::vector<Section> sections;
  std::unique_ptr<Mapping> table;
  std::vector<uint32_t> word_starts;
  std::string word_text;
  std::vector<TrieNode> trie;

  uint32_t* cells() const { return reinterpret_cast<uint32_t*>(table->data()); }
};

ModelBuilder::ModelBuilder(const Vocabulary& vocabulary, std::vector<Weights> unigrams,
                           std::span<const uint64_t> counts)
    : storage_(std::make_shared<Storage>()) {
  check_counts(counts);
  const WordList words = vocabulary.words();
  data_.begin_word = required_word(vocabulary, kBeginText);
  data_.end_word = required_word(vocabulary, kEndText);
  std::vector<TrieKey> keys;
  keys.reserve(words.size());
  for (WordId id = 1; id < words.size(); ++id) {
    if (id == data_.begin_word || id == data_.end_word) continue;
    keys.push_back({words[id], id, unigrams[id].probability});
  }
  Storage& storage = *storage_;
  storage.trie = build_trie(std::move(keys));
  storage.trie.shrink_to_fit();
  storage.counts.assign(counts.size(), words.size());
  storage.unigrams = std::move(unigrams);
  storage.sections.resize(counts.size() - 1);
  storage.word_starts.assign(words.starts.begin(), words.starts.end());
  storage.word_text = words.text;
  data_.counts = storage.counts;
  data_.unigrams = storage.unigrams;
  data_.words = {storage.word_starts, storage.word_text};
  data_.trie = storage.trie;
  data_.owner = storage_;
  slots_per_ngram_ =
      affordable_slots_per_ngram(counts, data_.unigrams.size_bytes() + data_.trie.size_bytes() +
                                             words.starts.size_bytes() + words.text.size());
  waiting_words_.resize(kBatch * counts.size());
  reserve(counts);
}

void ModelBuilder::reserve(std::span<const uint64_t> counts) {
  limits_.assign(counts.begin(), counts.end());
  size_t cells = 0;
  for (size_t n = 2; n <= counts.size(); ++n) {
    const auto slots = static_cast<size_t>(counts[n - 1] * (slots_per_ngram_ + 1)) + 3;
    cells += slots * cells_per_slot(n, counts.size());
  }
  storage_->table = std::make_unique<Mapping>(cells * sizeof(uint32_t));
  next_slot_ = storage_->cells();
  data_.cells = {next_slot_, 0};
  data_.sections = {storage_->sections.data(), 0};
}

void ModelBuilder::add(uint64_t key, Weights weights) {
  pacer_.count();
  const size_t n = current_order();
  if (added_++ == limits_[n - 1]) {
    reject("there are more than the ", limits_[n - 1], " ", n, "-grams that the header claims");
  }
  *next_slot_++ = static_cast<uint32_t>(key);
  *next_slot_++ = static_cast<uint32_t>(key >> 32);
  *next_slot_++ = std::bit_cast<uint32_t>(weights.probability);
  if (n < limits_.size()) *next_slot_++ = std::bit_cast<uint32_t>(weights.backoff);
}

void ModelBuilder::add(std::span<const WordId> ngram, Weights weights) {
  if (weights.backoff == 0) weights.backoff = -0.0f;
  add(key_of(ngram), weights);
  const auto context = ngram.first(ngram.size() - 1);
  if (context.size() == 1) return;  // a context always keeps its last word
  std::copy(context.begin(), context.end(), &waiting_words_[waiting_ * context.size()]);
  waiting_keys_[waiting_] = key_of(context);
  if (++waiting_ == kBatch) mark_waiting_contexts();
}

void ModelBuilder::mark_waiting_contexts() {
  const LmView view = data_.view();
  const size_t length = current_order() - 1;
  for (size_t i = 0; i < waiting_; ++i) prefetch(view.home(length, waiting_keys_[i]));
  for (size_t i = 0; i < waiting_; ++i) {
    mark_context({&waiting_words_[i * length], length}, waiting_keys_[i]);
  }
  waiting_ = 0;
}

void ModelBuilder::mark_context(std::span<const WordId> context, uint64_t key) {
  auto* slot = const_cast<uint32_t*>(data_.view().probe(context.size(), key));
  if (key_in(slot) == key) {
    if (!starts_longer_ngram(std::bit_cast<float>(slot[3]))) slot[3] = 0;
  } else if (missing_contexts_.emplace(context.begin(), context.end()).second &&
             context.size() > 2) {
    const auto shorter = context.first(context.size() - 1);
    mark_context(shorter, key_of(shorter));
  }
}

void ModelBuilder::end_order() {
  mark_waiting_contexts();
  const size_t n = current_order();
  Section& section = storage_->sections[n - 2];
  section = {data_.cells.size(), static_cast<uint32_t>(added_ * slots_per_ngram_) + 1,
             cells_per_slot(n, limits_.size())};
  const SectionSize size = lay_out_section(storage_->cells() + section.first_cell, added_, section);
  if (size.ngrams < added_) {
    warn(concatenate(added_ - size.ngrams, " of the ", n,
                     "-grams are repeats; the most probable of each is kept"));
  }
  storage_->counts[n - 1] = size.ngrams;
  data_.sections = {storage_->sections.data(), n - 1};
  data_.cells = {storage_->cells(), section.first_cell + size.slots * section.cells_per_slot};
  next_slot_ = storage_->cells() + data_.cells.size();
  added_ = 0;
}

// Each gets the probability that backing off gave it, so no score changes.
void ModelBuilder::add_missing_contexts() {
  const LmView old = data_.view();
  std::vector<std::vector<std::pair<uint64_t, float>>> additions(old.order + 1);
  std::vector<uint64_t> counts = storage_->counts;
  for (const std::vector<WordId>& ngram : missing_contexts_) {
    const float log10 = old.score(WordsBefore{&ngram.back()}, ngram.size() - 1, ngram.back()).log10;
    additions[ngram.size()].emplace_back(key_of(ngram), std::clamp(log10, -kMaxLog10, kMaxLog10));
    ++counts[ngram.size() - 1];
  }
  check_counts(counts);
  const std::vector<Section> old_sections = storage_->sections;
  const std::unique_ptr<Mapping> old_table = std::move(storage_->table);
  reserve(counts);
  for (size_t n = 2; n <= old.order; ++n) {
    const Section& section = old_sections[n - 2];
    const uint64_t end = n < old.order ? old_sections[n - 1].first_cell : old.cell_count;
    for (uint64_t cell = section.first_cell; cell < end; cell += section.cells_per_slot) {
      const uint32_t* slot = old.cells + cell;
      if (key_in(slot) == kFreeKey) continue;
      add(key_in(slot),
          {std::bit_cast<float>(slot[2]), n < old.order ? std::bit_cast<float>(slot[3]) : -0.0f});
    }
    for (const auto& [key, log10] : additions[n]) add(key, {log10, 0.0f});
    end_order();
  }
}

ModelData ModelBuilder::finish() && {
  if (!missing_contexts_.empty()) add_missing_contexts();
  storage_->table->shrink(data_.cells.size_bytes());
  return std::move(data_);
}

}  // namespace verbeam

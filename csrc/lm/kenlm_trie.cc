// After the header come the words' hashes, any quantization tables, the unigrams, an array of
// bit-packed records for each higher order, and the words as text. The trie runs backwards: a
// record's children each put one word before its n-gram, which is how keys grow too.
#include <algorithm>

#include "lm/kenlm_file.h"

namespace verbeam {
namespace {

constexpr size_t kUnigramBytes = sizeof(Weights) + sizeof(uint64_t);
constexpr uint32_t kSignBit = 0x80000000;

// A probability or back-off within a record: a float, or an index into a table of floats.
struct WeightField {
  int bits = 0;
  std::string_view table;

  float decode(uint64_t value) const {
    if (!table.empty()) return load<float>(&table[value * sizeof(float)]);
    return std::bit_cast<float>(static_cast<uint32_t>(value) | (bits == 31 ? kSignBit : 0));
  }
};

// The records of one order: a word, the weights, and where the children start in the next order.
struct Level {
  WeightField probability{31, {}}, backoff;
  int word_bits = 0;
  int pointer_bits = 0;
  // With compressed pointers, entry h is the first record whose pointer's high bits reach h.
  std::string_view high_starts;
  std::string_view records;  // ends with 8 spare bytes

  int record_bits() const { return word_bits + probability.bits + backoff.bits + pointer_bits; }

  uint64_t field(uint64_t record, int offset, int bits) const {
    const uint64_t position = record * record_bits() + offset;
    return load<uint64_t>(&records[position / 8]) >> position % 8 & ((uint64_t{1} << bits) - 1);
  }

  Weights weights(uint64_t record) const {
    const bool backoff_first = !probability.table.empty();
    const int probability_at = word_bits + (backoff_first ? backoff.bits : 0);
    const int backoff_at = word_bits + (backoff_first ? 0 : probability.bits);
    return checked({probability.decode(field(record, probability_at, probability.bits)),
                    backoff.decode(field(record, backoff_at, backoff.bits))});
  }

  // Records must be asked for in order, with one `high` that starts at 0.
  uint64_t first_child(uint64_t record, uint64_t& high) const {
    while (high + 1 < high_starts.size() / 8 &&
           load<uint64_t>(&high_starts[(high + 1) * 8]) <= record) {
      ++high;
    }
    return high << pointer_bits | field(record, record_bits() - pointer_bits, pointer_bits);
  }
};

void take_quantization_tables(ByteReader& file, std::vector<Level>& levels) {
  const std::string_view settings = file.take(8);
  const auto take_field = [&](int bits) {
    require_intact(settings[0] == 2 && bits >= 1 && bits <= 25, "quantization settings");
    return WeightField{bits, file.take(uint64_t{1} << bits, sizeof(float))};
  };
  for (Level& level : levels) {
    level.probability = take_field(settings[1]);
    if (&level != &levels.back()) level.backoff = take_field(settings[2]);
  }
}

// The file gives only a limit on how many high bits leave the records. KenLM takes the fewest that
// make the file smallest.
void take_high_starts(ByteReader& file, Level& level, int64_t records, int64_t children) {
  const size_t start = file.position();
  require_intact(file.read<uint8_t>() == 0, "pointer settings");
  const int limit = smaller<int>(file.read<uint8_t>(), level.pointer_bits);
  const auto entries = [&](int high_bits) { return children >> (level.pointer_bits - high_bits); };
  const auto cost = [&](int high_bits) { return 64 * entries(high_bits) - records * high_bits; };
  int best = 0;
  for (int high_bits = 1; high_bits <= limit; ++high_bits) {
    if (cost(high_bits) < cost(best)) best = high_bits;
  }
  // 15 bytes hold the settings and let the array be aligned.
  const size_t alignment = -start % 8;
  file.take(alignment + 6);
  level.high_starts = file.take(entries(best) + 1, 8);
  file.take(7 - alignment);
  level.pointer_bits -= best;
}

void take_records(ByteReader& file, const KenlmHeader& header, size_t n, Level& level) {
  const uint64_t records = header.counts[n - 1] + 1;
  level.word_bits = std::bit_width(header.counts[0]);
  if (n < header.counts.size()) {
    if (level.backoff.table.empty()) level.backoff.bits = 32;
    level.pointer_bits = std::bit_width(header.counts[n]);
    if (header.layout >= KenlmHeader::kArrayTrie) {
      take_high_starts(file, level, records, header.counts[n]);
    }
  }
  level.records = file.take((records * level.record_bits() + 7) / 8 + 8);
}

// Adds the n-grams of `level` and gives their keys, if `keep_keys`.
template <class FirstChild>
std::vector<uint64_t> add_level(const Level& level, uint64_t count, bool keep_keys,
                                std::span<const uint64_t> parent_keys, FirstChild first_child,
                                const KenlmWords& words, ModelBuilder& builder) {
  std::vector<uint64_t> keys;
  if (keep_keys) keys.reserve(count);
  uint64_t record = 0;
  require_intact(first_child(0) == 0, "trie");
  for (size_t parent = 0; parent < parent_keys.size(); ++parent) {
    const uint64_t end = first_child(parent + 1);
    require_intact(record <= end && end <= count, "trie");
    for (uint64_t lowest_word = 0; record < end; ++record) {
      const uint64_t word = level.field(record, 0, level.word_bits);
      require_intact(word >= lowest_word && word < words.first_ids.size(), "trie");
      lowest_word = word + 1;
      const uint64_t key = extend_key(parent_keys[parent], words.first_ids[word]);
      builder.add(key, level.weights(record));
      if (keep_keys) keys.push_back(key);
    }
  }
  require_intact(record == count, "trie");
  builder.end_order();
  return keys;
}

}  // namespace

ModelData read_kenlm_trie(const KenlmHeader& header, ByteReader file) {
  const std::vector<uint64_t>& counts = header.counts;
  const size_t order = counts.size();
  const uint64_t word_count = file.read<uint64_t>() + 1;
  require_intact(word_count <= counts[0], "header");
  file.take(counts[0], sizeof(uint64_t));
  std::vector<Level> levels(order - 1);
  if (header.layout == KenlmHeader::kQuantizedTrie ||
      header.layout == KenlmHeader::kQuantizedArrayTrie) {
    take_quantization_tables(file, levels);
  }
  const std::string_view unigram_bytes = file.take(counts[0] + 2, kUnigramBytes);
  for (size_t n = 2; n <= order; ++n) take_records(file, header, n, levels[n - 2]);

  const KenlmWords words(file.rest(), word_count);
  std::vector<Weights> unigrams(word_count);
  for (WordId id = 0; id < word_count; ++id) {
    unigrams[id] = checked(load<Weights>(&unigram_bytes[id * kUnigramBytes]));
  }
  ModelBuilder builder = words.start_model(std::move(unigrams), counts);
  std::vector<uint64_t> keys(words.first_ids.begin(), words.first_ids.end());
  for (size_t n = 2; n <= order; ++n) {
    uint64_t high = 0;
    const auto first_child = [&](uint64_t parent) {
      return n > 2 ? levels[n - 3].first_child(parent, high)
                   : load<uint64_t>(&unigram_bytes[parent * kUnigramBytes + sizeof(Weights)]);
    };
    keys = add_level(levels[n - 2], counts[n - 1], n < order, keys, first_child, words, builder);
  }
  return std::move(builder).finish();
}

}  // namespace verbeam

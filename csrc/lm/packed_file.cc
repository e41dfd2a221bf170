// The file is the magic, the version, a checksum of the rest, the order, the counts, the words
// after <unk> with a line end each, and then the tree level by level as Exp-Golomb codes.
#include "lm/packed_file.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/mapped_file.h"
#include "lm/checksum.h"
#include "lm/model_builder.h"

namespace verbeam {
namespace {

constexpr uint32_t kVersion = 1;
constexpr float kLog10Step = -1.0f / 16;
// How many low bits of each kind of number are written as they are.
constexpr int kProbabilityBits = 5, kBackoffBits = 2, kChildCountBits = 0, kFirstWordBits = 5;

// Common words have low ids, so the gaps between siblings grow, and each foretells the next.
int bits_after(uint32_t gap) { return std::bit_width(gap >> 1); }

class BitWriter {
 public:
  void write(uint32_t number, int low_bits) {
    pacer_.count();
    const uint64_t shifted = number + (uint64_t{1} << low_bits);
    const int width = std::bit_width(shifted) - 1;
    for (int i = low_bits; i <= width; ++i) push(i == width);
    for (int i = 0; i < width; ++i) push(shifted >> i & 1);
  }

  void write_weight(float log10, int low_bits) {
    write(std::lround(std::clamp(log10, -kMaxLog10, 0.0f) / kLog10Step), low_bits);
  }

  std::string finish() && { return std::move(bytes_.append(8, '\0')); }

 private:
  void push(bool bit) {
    if (size_ % 8 == 0) bytes_ += '\0';
    bytes_.back() |= bit << size_++ % 8;
  }

  std::string bytes_;
  uint64_t size_ = 0;
  InterruptPacer pacer_;
};

class BitReader {
 public:
  explicit BitReader(std::string_view bytes = {}) : bytes_(bytes) {}

  // It reads on only if `is_there`, which costs less than a branch that cannot be foreseen.
  uint32_t read(int low_bits, bool is_there = true) {
    require_intact(position_ / 8 + 8 <= bytes_.size(), "n-grams");
    const uint64_t window = load<uint64_t>(&bytes_[position_ / 8]) >> position_ % 8 | !is_there;
    const int zeros = std::countr_zero(window), width = zeros + low_bits;
    require_intact(width <= 28, "n-grams");  // the window has 57 bits
    position_ += (zeros + 1 + width) & -int{is_there};
    const uint64_t top = uint64_t{1} << width;
    return ((window >> (zeros + 1) & (top - 1)) + top - (uint64_t{1} << low_bits)) & -int{is_there};
  }

 private:
  std::string_view bytes_;
  uint64_t position_ = 0;
};

void write_level(const NgramTree& tree, size_t n, BitWriter& bits) {
  const NgramTree::Level& level = tree.levels[n - 1];
  for (uint32_t parent = 0; n > 1 && parent < tree.levels[n - 2].size(); ++parent) {
    const auto& first_child = tree.levels[n - 2].first_child;
    WordId lowest = 0;
    int low_bits = kFirstWordBits;
    for (uint32_t index = first_child[parent]; index < first_child[parent + 1]; ++index) {
      const uint32_t gap = level.words[index] - lowest;
      bits.write(gap, low_bits);
      lowest += gap + 1;
      low_bits = bits_after(gap);
    }
  }
  for (uint32_t index = 0; index < level.size(); ++index) {
    bits.write_weight(level.weights[index].probability, kProbabilityBits);
    if (n == tree.levels.size()) continue;
    bits.write(level.child_count(index), kChildCountBits);
    if (level.child_count(index) > 0) bits.write_weight(level.weights[index].backoff, kBackoffBits);
  }
}

// Reads the levels in turn. It keeps only what the next need: each n-gram's word and parent.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) {
    ByteReader file(bytes);
    file.take(kPackedMagic.size());
    file.expect_version(kVersion);
    if (const auto sum = file.read<uint64_t>(); sum != checksum(file.rest())) {
      reject("the file is cut short or corrupt: its checksum does not match");
    }
    counts.resize(file.read<uint8_t>());
    for (uint64_t& count : counts) count = file.read<uint64_t>();
    check_counts(counts);
    const uint64_t total = std::reduce(counts.begin(), counts.end());
    require_intact(counts[0] > 0 && total * (kProbabilityBits + 1) <= 8 * bytes.size(), "header");
    for (WordId id = 1; id < counts[0]; ++id) {
      const std::string_view word = file.take(file.rest().find('\n'));
      require_intact(vocabulary.add(word) == id, "words");
      file.take(1);
    }
    bits_ = BitReader(file.rest());
    memory_ = std::make_unique<Mapping>((total + counts.size()) * sizeof(Node));
    Node* next = reinterpret_cast<Node*>(memory_->data());
    for (const uint64_t count : counts) levels_.push_back(std::exchange(next, next + count + 1));
    for (WordId id = 0; id < counts[0]; ++id) levels_[0][id].word = id;
  }

  // Calls visit(index, weights) for each n-gram. The back-offs are as ModelBuilder takes them.
  template <class Visit>
  void read_level(size_t n, Visit visit) {
    check_interrupt();
    if (n > 1) read_words(n);
    BitReader bits = bits_;
    const bool is_highest = n == counts.size();
    uint64_t children = 0;
    for (uint32_t index = 0; index < counts[n - 1]; ++index) {
      Weights weights{weight_of(bits.read(kProbabilityBits)), -0.0f};
      if (!is_highest) {
        // Of those that write to one place, only the last can have children.
        levels_[n][std::min(children, counts[n])].parent = index + 1;
        const uint32_t count = bits.read(kChildCountBits);
        children += count;
        const float backoff = 0.0f + weight_of(bits.read(kBackoffBits, count > 0));
        weights.backoff =
            std::bit_cast<float>(std::bit_cast<uint32_t>(backoff) | uint32_t{count == 0} << 31);
      }
      visit(index, weights);
    }
    require_intact(is_highest || children == counts[n], "n-grams");
    bits_ = bits;
  }

  // Calls visit(word) for the words of an n-gram that has been visited, the last first.
  template <class Visit>
  void walk_back(size_t n, uint32_t index, Visit visit) const {
    for (; n > 1; index = levels_[--n][index].parent) visit(levels_[n - 1][index].word);
    visit(index);
  }

  std::vector<uint64_t> counts;
  Vocabulary vocabulary;

 private:
  // Until the level's words are read, `parent` is one too high in a first child, and 0 in others.
  struct Node {
    WordId word;
    uint32_t parent;
  };

  static float weight_of(uint32_t steps) { return larger(steps * kLog10Step, -kMaxLog10); }

  void read_words(size_t n) {
    BitReader bits = bits_;
    const uint32_t word_count = counts[0];
    uint32_t parent = 0, lowest = 0;
    int low_bits = 0;
    for (Node& node : std::span(levels_[n - 1], counts[n - 1])) {
      const uint32_t is_sibling = -uint32_t{node.parent == 0};
      parent = std::max(parent, node.parent);
      lowest &= is_sibling;
      const uint32_t gap = bits.read((low_bits & is_sibling) | (kFirstWordBits & ~is_sibling));
      require_intact(gap < word_count - lowest, "n-grams");
      node = {lowest + gap, parent - 1};
      lowest += gap + 1;
      low_bits = bits_after(gap);
    }
    bits_ = bits;
  }

  BitReader bits_;
  std::unique_ptr<Mapping> memory_;  // zeroed, and on large pages
  std::vector<Node*> levels_;
};

}  // namespace

ModelData read_packed(std::string_view bytes) {
  Unpacker file(bytes);
  std::vector<Weights> unigrams(file.counts[0]);
  file.read_level(1, [&](WordId id, Weights weights) { unigrams[id] = weights; });
  ModelBuilder builder(file.vocabulary, std::move(unigrams), file.counts);
  for (size_t n = 2; n <= file.counts.size(); ++n) {
    file.read_level(n, [&](uint32_t index, Weights weights) {
      uint64_t key = 0;
      bool is_last = true;
      file.walk_back(n, index, [&](WordId word) {
        key = std::exchange(is_last, false) ? word : extend_key(key, word);
      });
      builder.add(key, weights);
    });
    builder.end_order();
  }
  return std::move(builder).finish();
}

void list_packed(std::string_view bytes,
                 const std::function<void(std::span<const WordId> ngram)>& visit) {
  Unpacker file(bytes);
  for (size_t n = 1; n <= file.counts.size(); ++n) {
    std::vector<WordId> ngram(n);
    file.read_level(n, [&](uint32_t index, Weights) {
      auto place = ngram.rbegin();
      file.walk_back(n, index, [&](WordId word) { *place++ = word; });
      if (n > 1) visit(ngram);
    });
  }
}

void write_packed(const NgramTree& tree, const ByteSink& sink) {
  const std::vector<uint64_t> counts = tree.counts();
  std::string body(1, static_cast<char>(counts.size()));
  body += bytes_of(counts.data(), counts.size());
  for (WordId id = 1; id < counts[0]; ++id) (body += tree.vocabulary.words()[id]) += '\n';
  BitWriter bits;
  for (size_t n = 1; n <= counts.size(); ++n) write_level(tree, n, bits);
  body += std::move(bits).finish();
  const uint64_t sum = checksum(body);
  sink(kPackedMagic);
  sink(bytes_of(&kVersion));
  sink(bytes_of(&sum));
  sink(body);
}

}  // namespace verbeam

#include "lm/kenlm_file.h"

namespace verbeam {
namespace {

constexpr std::string_view kFirstLine = "mmap lm http://kheafield.com/code format version 5\n";
constexpr size_t kFirstLineBytes = 56;

// They tell a machine with another byte order or alignment.
struct TestValues {
  float zero = 0, one = 1, minus_half = -0.5;
  uint32_t first_word = 1, last_word = UINT32_MAX, padding = 0;
  uint64_t wide_one = 1;

  bool operator==(const TestValues&) const = default;
};

struct Parameters {
  uint8_t order;
  float probing_multiplier;
  uint32_t layout;
  uint8_t has_words;
  uint32_t layout_version;
};

KenlmHeader read_header(ByteReader& file) {
  if (!file.take(kFirstLineBytes).starts_with(kFirstLine) ||
      file.read<TestValues>() != TestValues{}) {
    reject("not a finished KenLM binary of format 5 from a little-endian machine; ",
           "use the ARPA file that it was made from");
  }
  const auto parameters = file.read<Parameters>();
  if (parameters.layout > KenlmHeader::kQuantizedArrayTrie ||
      parameters.layout_version != (parameters.layout >= KenlmHeader::kTrie ? 1 : 0)) {
    reject("unknown KenLM layout ", parameters.layout, ", version ", parameters.layout_version);
  }
  if (!parameters.has_words) {
    reject("this KenLM binary holds no words; run build_binary without -v, or use the ARPA file");
  }
  require_intact(parameters.order >= 2, "header");
  KenlmHeader header{KenlmHeader::Layout{parameters.layout}, parameters.probing_multiplier, {}};
  for (int n = 1; n <= parameters.order; ++n) header.counts.push_back(file.read<uint64_t>());
  check_counts(header.counts);
  file.align(8);
  return header;
}

}  // namespace

KenlmWords::KenlmWords(std::string_view bytes, uint64_t count) {
  for (uint64_t id = 0; id < count; ++id) {
    const size_t end = bytes.find('\0');
    if (end == bytes.npos) reject("the file is cut short: it has ", id, " of ", count, " words");
    first_ids.push_back(vocabulary.add(bytes.substr(0, end)));
    if (first_ids.back() != id) vocabulary.add(concatenate("<repeat ", id, ">"));
    require_intact(end > 0 && vocabulary.size() == id + 1, "words");
    bytes.remove_prefix(end + 1);
  }
  require_intact(count > 0 && bytes.empty(), "words");
}

ModelBuilder KenlmWords::start_model(std::vector<Weights> unigrams,
                                     std::span<const uint64_t> counts) const {
  std::string_view repeated;
  for (WordId id = 0; id < unigrams.size(); ++id) {
    if (first_ids[id] == id) continue;
    unigrams[id] = {-kMaxLog10, 0};
    repeated = vocabulary.words()[first_ids[id]];
  }
  ModelBuilder builder(vocabulary, std::move(unigrams), counts);
  if (!repeated.empty()) builder.warn(repeated_word_warning(repeated));
  return builder;
}

ModelData read_kenlm(std::string_view bytes) {
  ByteReader file(bytes);
  const KenlmHeader header = read_header(file);
  return header.layout < KenlmHeader::kTrie ? read_kenlm_probing(header, file)
                                            : read_kenlm_trie(header, file);
}

}  // namespace verbeam

#include "lm/arpa_reader.h"

#include <strings.h>

#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/utf8.h"
#include "lm/fields.h"
#include "lm/model_builder.h"

namespace verbeam {
namespace {

constexpr size_t kMaxLineBytes = 1 << 18;

// File content as it may stand in a message.
std::string quoted(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  std::string result(text.substr(0, kMostBytes));
  for (char& byte : result) {
    if (static_cast<uint8_t>(byte) < ' ') byte = byte == '\t' ? ' ' : '?';
  }
  return '"' + result + (text.size() > kMostBytes ? "...\"" : "\"");
}

bool same_but_for_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && strncasecmp(a.data(), b.data(), a.size()) == 0;
}

class LineReader {
 public:
  explicit LineReader(const ByteSource& source) : source_(source), buffer_(kMaxLineBytes) {}

  // The next line that is not blank, trimmed. Empty at the end.
  std::string_view next() {
    while (!unread_.empty() || refill()) {
      ++number;
      size_t end;
      while ((end = unread_.find('\n')) == unread_.npos && refill()) continue;
      std::string_view line = unread_.substr(0, end);
      unread_.remove_prefix(line.size() + (end != unread_.npos));
      if (number == 1) line = utf8::without_byte_order_mark(line);
      while (!line.empty() && is_separator(line.back())) line.remove_suffix(1);
      while (!line.empty() && is_separator(line.front())) line.remove_prefix(1);
      if (!line.empty()) return line;
    }
    return {};
  }

  // A compressed source checks its own checksum only at its end.
  void drain() {
    while (source_(buffer_.data(), buffer_.size()) > 0) check_interrupt();
  }

  uint64_t number = 0;

 private:
  bool refill() {
    check_interrupt();
    const size_t kept = unread_.size();
    if (kept == buffer_.size()) reject("the line is longer than ", kMaxLineBytes, " bytes");
    if (kept > 0) memmove(buffer_.data(), unread_.data(), kept);
    unread_ = {buffer_.data(), kept + source_(buffer_.data() + kept, buffer_.size() - kept)};
    return unread_.size() > kept;
  }

  const ByteSource& source_;
  std::vector<char> buffer_;
  std::string_view unread_;
};

template <class Number>
Number parse_number(std::string_view field) {
  Number value{};
  const char* end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data() + field.starts_with('+'), end, value);
  if (error != std::errc() || stop != end) reject("expected a number, found ", quoted(field));
  return value;
}

// Nearly every weight is a plain decimal like -1.234567. Its digits and its power of ten are exact
// in a double, so one division gives what from_chars would, only sooner.
float take_log10(std::string_view& line) {
  static constexpr double kPowers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};
  const std::string_view field = take_field(line);
  if (field == "0") return 0;
  if (field.size() > 3 && field.size() < 3 + std::size(kPowers) && field[0] == '-' &&
      field[2] == '.') {
    uint8_t highest = field[1] - '0';
    int64_t digits = highest;
    for (const char byte : field.substr(3)) {
      const uint8_t digit = byte - '0';
      digits = digits * 10 + digit;
      highest = larger(highest, digit);
    }
    if (highest <= 9) return static_cast<float>(-digits / kPowers[field.size() - 3]);
  }
  return static_cast<float>(smaller(larger(parse_number<double>(field), -1e30), 1e30));
}

class ArpaParser {
 public:
  explicit ArpaParser(const ByteSource& source) : lines_(source) {}

  ModelData parse(uint64_t most_bytes) {
    if (!find_data()) reject("not an ARPA, KenLM or verbeam model: it has no \\data\\ line");
    try {
      read_counts(most_bytes);
      ModelBuilder builder(vocabulary_, read_unigrams(), counts_);
      if (!warning_.empty()) builder.warn(warning_);
      for (size_t n = 2; n <= counts_.size(); ++n) read_ngrams(n, builder);
      expect("\\end\\");
      lines_.drain();
      return std::move(builder).finish();
    } catch (const std::invalid_argument& error) {
      reject("line ", lines_.number, ": ", error.what());
    }
  }

 private:
  bool find_data() {
    while (!(line_ = lines_.next()).empty()) {
      if (same_but_for_case(line_, "\\data\\")) return true;
      if (line_.find('\0') != line_.npos) {
        reject("not a KenLM or verbeam model, nor an ARPA file in UTF-8: it holds zero bytes");
      }
    }
    return false;
  }

  // Whether the next line belongs to the same part of the file.
  bool advance() {
    line_ = lines_.next();
    if (line_.empty()) reject("the file is cut short: it ends before \\end\\");
    return line_.front() != '\\';
  }

  void expect(std::string_view heading) const {
    if (!same_but_for_case(line_, heading)) reject("expected ", heading, ", found ", quoted(line_));
  }

  void read_counts(uint64_t most_bytes) {
    uint64_t fewest_bytes = 0;
    while (advance()) {
      const size_t n = counts_.size() + 1;
      std::string joined;
      for (auto rest = line_; !rest.empty();) joined += take_field(rest);
      const std::string start = concatenate("ngram", n, "=");
      if (!same_but_for_case(joined.substr(0, start.size()), start)) {
        reject("expected \"ngram ", n, "=COUNT\", found ", quoted(line_));
      }
      counts_.push_back(parse_number<uint64_t>(joined.substr(start.size())));
      check_counts(counts_);
      fewest_bytes += counts_.back() * (2 * n + 2);
      if (fewest_bytes > most_bytes) {
        reject("the file is cut short: ", most_bytes, " bytes cannot hold the ", counts_.back(),
               " ", n, "-grams that the header claims");
      }
    }
    check_counts(counts_);
  }

  // `on_word(i, word)` gets the words of a line, and then `on_weights` its weights.
  template <class OnWord, class OnWeights>
  void read_section(size_t n, OnWord on_word, OnWeights on_weights) {
    expect(concatenate("\\", n, "-grams:"));
    uint64_t count = 0;
    for (; advance(); ++count) {
      std::string_view rest = line_;
      Weights weights{take_log10(rest), 0};
      for (size_t i = 0; i < n; ++i) {
        if (rest.empty()) reject("too few words for a ", n, "-gram in ", quoted(line_));
        on_word(i, take_word(rest));
      }
      if (!rest.empty()) weights.backoff = take_log10(rest);
      if (!rest.empty()) reject("too many fields for a ", n, "-gram in ", quoted(line_));
      on_weights(checked(weights));
    }
    // Extra unigrams pass: people who add a missing </s> by hand leave the count as it was.
    if (count < counts_[n - 1]) {
      reject("found ", count, " ", n, "-grams, but the header claims ", counts_[n - 1]);
    }
  }

  std::vector<Weights> read_unigrams() {
    std::vector<Weights> unigrams{{-kMaxLog10, 0}};
    bool has_unknown = false;
    WordId id = 0;
    const auto on_word = [&](size_t, std::string_view word) { id = vocabulary_.add(word); };
    read_section(1, on_word, [&](Weights weights) {
      if (id == unigrams.size()) {
        unigrams.push_back(weights);
      } else if (id == kUnknownWord && !std::exchange(has_unknown, true)) {
        unigrams[id] = weights;
      } else if (warning_.empty()) {
        warning_ = concatenate("line ", lines_.number, ": ",
                               repeated_word_warning(vocabulary_.words()[id]));
      }
    });
    return unigrams;
  }

  void read_ngrams(size_t n, ModelBuilder& builder) {
    std::vector<WordId> ngram(n);
    const auto on_word = [&](size_t i, std::string_view word) {
      ngram[i] = vocabulary_.find(word);
      if (ngram[i] == kNoWord) reject("the word ", quoted(word), " is not among the unigrams");
    };
    read_section(n, on_word, [&](Weights weights) { builder.add(ngram, weights); });
    builder.end_order();
  }

  LineReader lines_;
  std::string_view line_;
  std::vector<uint64_t> counts_;
  Vocabulary vocabulary_;
  std::string warning_;
};

}  // namespace

ModelData read_arpa(const ByteSource& source, uint64_t most_bytes) {
  return ArpaParser(source).parse(most_bytes);
}

}  // namespace verbeam

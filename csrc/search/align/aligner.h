#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <variant>
#include <vector>

#include "base/transcript.h"
#include "emissions/emissions.h"
#include "search/align/untimed.h"

namespace verbeam {

class Decoder;
class SearchTables;
namespace align {
class Speller;
}

// Next to nothing of the text is said in the audio.
struct ScriptMismatch : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// Gives each word of a written text its time. docs/alignment.md has the rules. Immutable, so
// threads may share it.
class Aligner {
 public:
  struct Recording {
    Emissions emissions;
    std::string_view text;
  };
  using Result = std::variant<Transcript, ScriptMismatch>;

  // The decoder must search these tables, and both must outlive this.
  Aligner(const Decoder& decoder, const SearchTables& tables, std::optional<double> frame_seconds);
  ~Aligner();

  // A Word for each run of the text between white space. Throws ScriptMismatch.
  Transcript align(const Recording& recording) const;
  std::vector<Result> align_batch(std::span<const Recording> recordings) const;

 private:
  Recording on_host(const Recording& recording, std::vector<char>& storage) const;
  Transcript align_on_host(const Recording& recording) const;

  const Decoder& decoder_;
  const SearchTables& tables_;
  const std::optional<double> frame_seconds_;
  // Most decoders never align, so it is made on first use.
  mutable std::once_flag speller_made_;
  mutable std::unique_ptr<const align::Speller> speller_;
};

}  // namespace verbeam

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lexicon/lexicon.h"

namespace verbeam {

// A lexicon as its author wrote it: words, each with the token ids of one spelling.
class Spellings {
 public:
  explicit Spellings(const std::vector<std::pair<std::string, uint32_t>>& symbol_ids);
  Spellings(const Spellings&) = delete;

  // Leaves the spelling out if a symbol is unknown.
  void add(std::string_view word, std::span<const std::string_view> symbols);
  // flashlight's format: a word and its symbols on each line. A rejection names the line.
  void parse(std::string_view text);

  size_t size() const { return ends_.size(); }
  std::span<const uint32_t> tokens(size_t index) const;
  // Each followed by a line end.
  const std::string& words() const { return words_; }
  std::vector<uint32_t> used_tokens() const;

  size_t left_out() const { return left_out_; }
  // The first few of those, each with its unknown symbol.
  const std::vector<std::pair<std::string, std::string>>& faults() const { return faults_; }

  // `lower` and `upper` are words() in those cases, for an LM that lacks a word as it is written.
  std::vector<WordSpec> specs(const LexiconSpec& lexicon, std::string_view lower,
                              std::string_view upper) const;

 private:
  std::vector<std::string> symbols_;
  std::unordered_map<std::string_view, uint32_t> ids_;
  std::string words_;
  std::vector<uint32_t> tokens_;
  std::vector<size_t> ends_;
  size_t left_out_ = 0;
  std::vector<std::pair<std::string, std::string>> faults_;
};

}  // namespace verbeam

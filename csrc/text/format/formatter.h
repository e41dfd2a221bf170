#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/format/casing.h"
#include "text/format/context_model.h"
#include "text/format/hyper_string.h"
#include "text/format/replacements.h"
#include "text/format/rewriter.h"

namespace verbeam::formatting {

// Formatted in place.
struct Text {
  std::string text;
  std::vector<Origin> origins;  // empty, or one for each stretch between spaces
  // For a stream: how many of those it has given out, and whether more may follow.
  size_t frozen = 0;
  bool open_ended = false;
  // How many of the last were not said, and only stand in for what may follow. A house style must
  // know, or it would find commands and stutters across the seam.
  size_t padding = 0;
  // The words that it has given out had a dictated mark.
  bool dictates_marks = false;
  // Filled if it is there at the start; that takes origins which count the text's words.
  std::optional<std::vector<ExplainedWord>> explanation;
};

// How many of the text's words were said.
size_t count_said(std::span<const PassageWord> words, const Text& text);

// Spoken words to written text. It is immutable, so threads may share one.
struct Formatter {
  void format(std::span<Text> texts, int threads) const;

  bool punctuation = false, casing = false;
  const text::Language* language = nullptr;  // null if the library knows nothing of it
  std::shared_ptr<const Network> network;    // may be null if the next two are empty
  // If there is one, the mark and case heads are this network's, and `network` does only numbers.
  std::shared_ptr<const Network> marks_network;
  std::optional<Rewriter> rewriter;         // empty to leave numbers in words
  std::optional<Casing> heads;              // marks and case come from here,
  std::optional<HyperString> hyper_string;  // or from here

  // The house style.
  const Conventions* conventions = nullptr;  // null if `language` is
  std::optional<PhraseIndex> commands;       // those of the conventions, to take dictation
  bool drops_fillers = false;
  ContextModel context;  // for those two
  std::optional<Replacements> replacements;
};

}  // namespace verbeam::formatting

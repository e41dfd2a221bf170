#pragma once

#include <memory>
#include <span>
#include <vector>

#include "text/tagger/decisions.h"

namespace verbeam {
class LanguageModel;
}

namespace verbeam::formatting {

// What tells a command from a word, and a stutter from a repeat that is meant.
struct ContextModel {
  // The log probability of the words, in nats. A sentence may or may not end before `place`.
  // `begins` and `ends` tell whether the text does.
  float fit(std::span<const std::string_view> words, size_t place, bool begins, bool ends) const;
  float chance_of_ending(std::span<const std::string_view> words, bool begins) const;

  std::shared_ptr<const LanguageModel> lm;
  std::shared_ptr<const Network> marks;  // null if no tagger has that head
};

// Places where a network is asked how likely a mark is, each among words that are not the text's.
class MarkQuestions {
 public:
  // As many words as are worth giving on each side.
  static constexpr size_t kBefore = 10, kAfter = 6;

  struct Chances {
    float comma, stop;
  };

  // About the place after words[at]. Returns the question's number.
  size_t ask(std::vector<std::string_view> words, size_t at);
  // For the network to fill, once all are asked.
  void add_windows(std::vector<Window>& windows);
  // For that place, or the one `earlier` words before it. If no network has run, a mark is as
  // likely as none. No mark stands before the first word.
  Chances answer(size_t question, size_t earlier = 0) const;

 private:
  struct Question {
    std::vector<std::string_view> words;
    size_t at;
    std::vector<Decision> decisions;
  };

  std::vector<Question> questions_;
};

}  // namespace verbeam::formatting

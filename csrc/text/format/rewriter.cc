#include "text/format/rewriter.h"

namespace verbeam::formatting {
namespace {

void append_written(Passage& passage, Rewriting& rewriting, bool one_form,
                    std::vector<PassageWord>& written) {
  const auto spoken =
      std::span(passage.words).subspan(rewriting.first, rewriting.last - rewriting.first);
  for (WrittenToken& token : rewriting.tokens) {
    const bool at_end = &token == &rewriting.tokens.back();
    PassageWord word = spoken[token.last - 1];
    word.first_token = spoken[token.first].first_token;
    word.lead = &token == rewriting.tokens.data() ? spoken.front().lead : std::string_view();
    word.boosted = token.kept && word.boosted;
    word.kind = rewriting.kind;
    // What kept a mark out of the spoken words' end does not hold once a candidate ends there.
    if (at_end && one_form && word.gap != "-") word.unbroken = false;
    if (!at_end) word.trail = {}, word.gap = " ", word.unbroken = true, word.parted = false;
    std::string& text = token.text;
    if (!token.kept && text.size() > 1 && (text.back() == '.' || text.back() == ',')) {
      if (!word.trail.starts_with(text.back())) {
        word.trail = passage.keep(text.back() + std::string(word.trail));
      }
      text.pop_back();
    }
    word.text = passage.keep(std::move(text));
    word.spelled = true;
    const bool had_mark = at_end && word.has_mark;
    passage.describe(word);
    if (!had_mark && word.trail.starts_with('.')) {
      word.abbreviation = true, word.ends_sentence = false;
    }
    written.push_back(word);
  }
}

}  // namespace

void put_written(Passage& passage, std::span<Rewriting> rewritings, bool whole_forms) {
  std::vector<PassageWord>& words = passage.words;
  if (rewritings.empty()) return;
  std::vector<PassageWord> written;
  written.reserve(words.size());
  size_t copied = 0;
  for (Rewriting& rewriting : rewritings) {
    written.insert(written.end(), words.begin() + copied, words.begin() + rewriting.first);
    append_written(passage, rewriting, whole_forms, written);
    copied = rewriting.last;
  }
  written.insert(written.end(), words.begin() + copied, words.end());
  words = std::move(written);
}

Rewriter::Rewriter(const Labels& labels, const text::Language* language) {
  if (language) {
    candidates_.emplace(labels, language->grammar());
  } else {
    tags_.emplace(labels);
  }
}

void Rewriter::rewrite(Passage& passage, const HeardPassage& hearing, const WritingStyle& style,
                       std::span<ExplainedWord> columns) const {
  std::vector<PassageWord>& words = passage.words;
  const bool finished = style.state == WrittenState::kFinished;
  std::vector<Rewriting> rewritings =
      candidates_ ? candidates_->write(words, hearing, style, columns)
                  : tags_->write(words, finished ? nullptr : style.spellings, columns);
  put_written(passage, rewritings, uses_grammar());
}

}  // namespace verbeam::formatting

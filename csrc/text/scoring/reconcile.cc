// The usual readings are aligned first. Stretches where they agree anchor the two texts, and only
// the short pieces between anchors are searched over all their readings.

#include "text/scoring/reconcile.h"

#include <algorithm>
#include <unordered_map>

#include "text/scoring/closest_paths.h"
#include "text/scoring/wrong_values.h"

namespace verbeam::text {
namespace {

// Texts this short are searched whole.
constexpr size_t kShortWords = 12;
// Equal words on each side of an anchor. One alone may be chance, inside a number.
constexpr size_t kAnchorWords = 2;
// A piece this long is cut at any equal word, and at twice the length anywhere.
constexpr size_t kLongPieceWords = 100;
// Past this, which only a span of thousands of digits reaches, a piece keeps its usual readings.
constexpr size_t kMaxCells = size_t{1} << 23;

// One of the two texts.
struct Side {
  Side(const Normalizer& normalizer, std::string_view text)
      : tokens(text), graph(normalizer.scan(tokens, SpanFinder::kEveryWay)) {
    words.reserve(tokens.size());
    cuts.reserve(tokens.size() + 1);
    cuts.push_back(0);
    int farthest = 0, next_usual = 0;
    for (int token = 0; token < tokens.size(); ++token) {
      if (token == next_usual) {
        cuts.resize(words.size() + 1, -1);
        if (farthest == token && cuts.back() < 0) cuts.back() = token;
        const Span& span = graph.written_choice(token);
        append_usual_words(words, span);
        next_usual = span.end;
      }
      for (const Span& span : graph.spans_at(token)) farthest = std::max(farthest, span.end);
    }
    cuts.resize(words.size() + 1, -1);
  }

  // The span of a word as it was written, made one word. It keeps its case if nothing else differs.
  std::string written(const SpokenWord& word) const {
    std::string text(tokens.folded(word.span->begin, word.span->end));
    if (text == word.text) return std::string(tokens.text(word.span->begin, word.span->end));
    std::ranges::replace(text, ' ', '_');
    return text;
  }

  bool beside_numeral(size_t word) const {
    return words[word - 1].span->numeric || words[word].span->numeric;
  }

  Tokens tokens;
  SpanGraph graph;
  std::vector<SpokenWord> words;  // The usual reading.
  std::vector<int> cuts;  // The token before which each word starts, or -1 if a span crosses.
};

// Words [begin, end) of a side.
struct Piece {
  const Side& side;
  size_t begin, end;
  bool last;

  std::span<const SpokenWord> words() const {
    return std::span(side.words).subspan(begin, end - begin);
  }
  int first_token() const { return side.cuts[begin]; }
  int end_token() const { return last ? side.tokens.size() : side.cuts[end]; }
  WordGraph graph(const Piece& other) const {
    return {side.graph, first_token(), end_token(), other.words()};
  }

  // Whether it can be read in another way, or spells a word of the other side.
  bool has_choices() const {
    for (int token = first_token(); token < end_token(); ++token) {
      const std::span<const Span> spans = side.graph.spans_at(token);
      if (spans.size() != 1 || spans[0].use != Span::kAsWritten) return true;
    }
    const auto letters = [](const SpokenWord& a, const SpokenWord& b) {
      return a.text.size() == 1 && b.text.size() == 1;
    };
    const auto usual = words();
    return std::ranges::adjacent_find(usual, letters) != usual.end();
  }
};

class Reconciler {
 public:
  Reconciler(const Normalizer& normalizer, const Side& reference, const Side& hypothesis)
      : normalizer_(normalizer), reference_(reference), hypothesis_(hypothesis) {}

  // Closes the current piece before these words, if no span crosses there.
  void cut(size_t reference_word, size_t hypothesis_word) {
    if (reference_.cuts[reference_word] < 0 || hypothesis_.cuts[hypothesis_word] < 0) return;
    add({reference_, reference_at_, reference_word, false},
        {hypothesis_, hypothesis_at_, hypothesis_word, false});
    reference_at_ = reference_word;
    hypothesis_at_ = hypothesis_word;
  }

  size_t piece_words(size_t reference_word, size_t hypothesis_word) const {
    return std::max(reference_word - reference_at_, hypothesis_word - hypothesis_at_);
  }

  SpokenPair finish() {
    add({reference_, reference_at_, reference_.words.size(), true},
        {hypothesis_, hypothesis_at_, hypothesis_.words.size(), true});
    return std::move(result_);
  }

 private:
  void add(const Piece& said, const Piece& heard) {
    const bool same =
        std::ranges::equal(said.words(), heard.words(), [&](const auto& a, const auto& b) {
          return a.text == b.text && a.value == b.value && !units_differ(*a.span, *b.span);
        });
    const bool affordable = said.words().size() * heard.words().size() <= kMaxCells;
    if (!same && affordable && (said.has_choices() || heard.has_choices())) {
      const WordGraph reference = said.graph(heard), hypothesis = heard.graph(said);
      if (static_cast<size_t>(reference.size()) * hypothesis.size() <= kMaxCells) {
        return add(closest_paths(reference, hypothesis));
      }
    }
    for (const SpokenWord& word : said.words()) append_words(result_.reference, word.text);
    for (const SpokenWord& word : heard.words()) append_words(result_.hypothesis, word.text);
  }

  void add(const std::vector<WordPair>& pairs) {
    const std::vector<bool> wrong =
        wrong_values(normalizer_, pairs, reference_.tokens, hypothesis_.tokens);
    for (size_t i = 0; i < pairs.size(); ++i) {
      const auto [said, heard] = pairs[i];
      std::string said_text(said ? said->text : ""), heard_text(heard ? heard->text : "");
      if (wrong[i]) {
        heard_text = hypothesis_.written(*heard);
        if (heard_text == said_text) said_text = reference_.written(*said);
      }
      append_words(result_.reference, said_text);
      append_words(result_.hypothesis, heard_text);
    }
  }

  const Normalizer& normalizer_;
  const Side &reference_, &hypothesis_;
  size_t reference_at_ = 0, hypothesis_at_ = 0;
  SpokenPair result_;
};

std::vector<EqualRun> equal_runs(const Side& reference, const Side& hypothesis,
                                 const Aligner& align) {
  if (std::ranges::equal(reference.words, hypothesis.words, {}, &SpokenWord::text,
                         &SpokenWord::text)) {
    return {{0, 0, reference.words.size()}};
  }
  std::unordered_map<std::string_view, int> known;
  const auto ids = [&](const Side& side) {
    std::vector<int> found;
    found.reserve(side.words.size());
    for (const SpokenWord& word : side.words)
      found.push_back(known.try_emplace(word.text, known.size()).first->second);
    return found;
  };
  const std::vector<int> said = ids(reference);
  return align(said, ids(hypothesis));
}

}  // namespace

SpokenPair reconcile(const Normalizer& normalizer, std::string_view reference_text,
                     std::string_view hypothesis_text, const Aligner& align) {
  Arena arena;
  const Arena::Use use(arena);
  const Side reference(normalizer, reference_text), hypothesis(normalizer, hypothesis_text);
  Reconciler reconciler(normalizer, reference, hypothesis);
  const size_t said = reference.words.size(), heard = hypothesis.words.size();
  if (std::max(said, heard) <= kShortWords) return reconciler.finish();
  if (!Piece{reference, 0, said, true}.has_choices() &&
      !Piece{hypothesis, 0, heard, true}.has_choices()) {
    return reconciler.finish();
  }

  std::vector<EqualRun> runs = equal_runs(reference, hypothesis, align);
  runs.push_back({said, heard, 0});
  size_t row = 0, column = 0;
  for (const EqualRun& run : runs) {
    for (; row < run.reference && column < run.hypothesis; ++row, ++column) {
      if (reconciler.piece_words(row, column) > 2 * kLongPieceWords) reconciler.cut(row, column);
    }
    row = run.reference;
    column = run.hypothesis;
    for (size_t equal = 0; equal < run.size; ++equal, ++row, ++column) {
      // A cut beside a numeral would hide that "20 5" is said as one number.
      const bool anchor = equal >= kAnchorWords && run.size - equal >= kAnchorWords &&
                          !reference.beside_numeral(row) && !hypothesis.beside_numeral(column);
      if (anchor || reconciler.piece_words(row, column) > kLongPieceWords)
        reconciler.cut(row, column);
    }
  }
  return reconciler.finish();
}

}  // namespace verbeam::text

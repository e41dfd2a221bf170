// The usual readings are aligned first. Stretches where they agree anchor the two texts, and only
// the short pieces between anchors are searched over all their readings.

#include "text/scoring/reconcile.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "text/en/readings/numbers.h"
#include "text/scoring/closest_paths.h"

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
// Each word of an amount looks through it for its unit, which must not take quadratic time.
constexpr int kMaxAmountTokens = 64;

// One of the two texts.
struct Side {
  Side(const Normalizer& normalizer, std::string_view text)
      : tokens(text), scanner(normalizer.tables(), tokens, Scanner::kEveryWay) {
    words.reserve(tokens.size());
    cuts.reserve(tokens.size() + 1);
    cuts.push_back(0);
    int farthest = 0, next_usual = 0;
    for (int token = 0; token < tokens.size(); ++token) {
      if (token == next_usual) {
        cuts.resize(words.size() + 1, -1);
        if (farthest == token && cuts.back() < 0) cuts.back() = token;
        const Span& span = scanner.written_choice(token);
        append_usual_words(words, span);
        next_usual = span.end;
      }
      for (const Span& span : scanner.spans_at(token)) farthest = std::max(farthest, span.end);
    }
    cuts.resize(words.size() + 1, -1);
  }

  Tokens tokens;
  Scanner scanner;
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
    return {side.scanner, first_token(), end_token(), other.words()};
  }

  // Whether it can be read in another way, or spells a word of the other side.
  bool has_choices() const {
    for (int token = first_token(); token < end_token(); ++token) {
      const std::span<const Span> spans = side.scanner.spans_at(token);
      if (spans.size() != 1 || spans[0].use != Span::kAsWritten) return true;
    }
    const auto letters = [](const SpokenWord& a, const SpokenWord& b) {
      return a.text.size() == 1 && b.text.size() == 1;
    };
    const auto usual = words();
    return std::ranges::adjacent_find(usual, letters) != usual.end();
  }
};

// Whether the hypothesis has "20 5" where the reference says "twenty five" in one breath.
bool breaks_a_number(const std::vector<WordPair>& pairs, size_t at, const Tokens& reference) {
  if (at == 0 || !pairs[at - 1].same_text()) return false;
  const Span &left = *pairs[at - 1].hypothesis->span, &right = *pairs[at].hypothesis->span;
  const Span& said = *pairs[at].reference->span;
  if (!left.numeric || !right.numeric || left.end != right.begin) return false;
  if (said.numeric || reference[said.begin - 1].one_of(",.;:!?")) return false;
  std::string spoken = std::string(pairs[at - 1].hypothesis->text) + ' ';
  const size_t boundary = spoken.size();
  for (; at < pairs.size() && pairs[at].hypothesis && pairs[at].hypothesis->span == &right; ++at) {
    spoken.append(pairs[at].hypothesis->text) += ' ';
  }
  return splits_a_number(spoken, boundary);
}

// The names of several words that a span's currency or unit has: "canadian dollar", "degree c".
std::vector<std::string_view> full_names(const Scanner& scanner, const Span& span) {
  std::vector<std::string_view> names;
  if (span.kind != Kind::kMoney && span.kind != Kind::kMeasure) return names;
  if (span.end - span.begin > kMaxAmountTokens) return names;
  Scanner::Match row;
  for (int token = span.begin; token < span.end && !row; ++token) {
    row = scanner.match(token, span.kind == Kind::kMoney ? kCurrency : kUnit);
  }
  // A cell's forms are a chain of choices, with the last form on top.
  for (const Node* node = row ? row.entry->spoken.node() : nullptr; node; node = node->left) {
    const std::string_view name = (node->right ? node->right : node)->text;
    if (name.find(' ') != name.npos) names.push_back(name);
  }
  return names;
}

class Reconciler {
 public:
  Reconciler(const Side& reference, const Side& hypothesis)
      : reference_(reference), hypothesis_(hypothesis) {}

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
          return a.text == b.text && a.value == b.value && !namesakes(*a.span, *b.span);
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

  // Whether two currencies or units share only a short name, as "°C" and "°F" share "degrees".
  bool namesakes(const Span& said, const Span& heard) const {
    const auto ours = full_names(reference_.scanner, said);
    const auto theirs = full_names(hypothesis_.scanner, heard);
    return !ours.empty() && !theirs.empty() &&
           std::ranges::find_first_of(ours, theirs) == ours.end();
  }

  void add(const std::vector<WordPair>& pairs) {
    // A wrong value costs one error, unless its span already has one.
    std::unordered_set<const Span*> charged;
    for (const WordPair& pair : pairs) {
      if (pair.same_text()) continue;
      if (pair.reference) charged.insert(pair.reference->span);
      if (pair.hypothesis) charged.insert(pair.hypothesis->span);
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      const auto [said, heard] = pairs[i];
      if (said) append_words(result_.reference, said->text);
      if (!heard) continue;
      const bool wrong = pairs[i].same_text() &&
                         (pairs[i].values_differ() || namesakes(*said->span, *heard->span) ||
                          breaks_a_number(pairs, i, reference_.tokens));
      if (!wrong || charged.contains(said->span) || charged.contains(heard->span)) {
        append_words(result_.hypothesis, heard->text);
        continue;
      }
      charged.insert({said->span, heard->span});
      std::string written(hypothesis_.tokens.folded(heard->span->begin, heard->span->end));
      std::ranges::replace(written, ' ', '_');
      append_words(result_.hypothesis, written);
    }
  }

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
  Reconciler reconciler(reference, hypothesis);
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
      const bool anchor = equal >= kAnchorWords && run.size - equal >= kAnchorWords;
      if (anchor || reconciler.piece_words(row, column) > kLongPieceWords)
        reconciler.cut(row, column);
    }
  }
  return reconciler.finish();
}

}  // namespace verbeam::text

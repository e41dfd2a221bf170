#include "text/readings/normalizer.h"

#include <algorithm>
#include <utility>

#include "text/readings/usual_path.h"

namespace verbeam::text {
namespace {

// How much less often a rare reading is drawn than another unusual one.
constexpr double kRareShare = 0.1;

// Whether a mark would run into the words of a neighbouring span, and so needs a space.
bool crowds(const Token& token) { return token.alphanumeric() || token.type == Token::kSymbol; }

// Whether a mark only ties a span to its neighbour, and becomes a space: "GPT-4" is "GPT four".
bool links(const Tokens& tokens, int at) {
  const Token &mark = tokens[at], &next = tokens[at + 1];
  if (mark.size() != 1 || !mark.tight || !next.tight || !tokens[at - 1].alphanumeric())
    return false;
  return mark.is("'") ? next.digits() : mark.one_of("-/:") && next.alphanumeric();
}

class Sampler {
 public:
  Sampler(double variety, uint64_t seed) : variety_(variety), state_(seed) {}

  void append(std::string& text, const Node& node) {
    if (!node.left) return append_words(text, node.text);
    if (node.type == Node::kChoice) {
      const double chance = variety_ * (node.right->type == Node::kRare ? kRareShare : 1);
      return append(text, uniform() < chance ? *node.right : *node.left);
    }
    append(text, *node.left);
    if (node.right) append(text, *node.right);
  }

 private:
  // SplitMix64, because the standard distributions differ between platforms.
  double uniform() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
  }

  double variety_;
  uint64_t state_;
};

}  // namespace

std::string Normalizer::normalize(std::string_view text) const {
  UsualPath path(*this, text);
  const Tokens& tokens = path.tokens();
  std::string result, words;
  const char* copied = text.data();
  bool rewritten = false;
  while (const Span* next = path.next()) {
    const Span& span = *next;
    const bool after_rewritten = std::exchange(rewritten, span.use == Span::kRewritten);
    if (!rewritten) {
      if (after_rewritten && links(tokens, span.begin)) {
        ++copied;
        result += ' ';
      }
      continue;
    }
    const std::string_view written = tokens.text(span.begin, span.end);
    result.append(copied, written.data());
    copied = written.data() + written.size();

    if (tokens[span.begin].tight && !result.empty() && result.back() != ' ') {
      const Token& before = tokens[span.begin - 1];
      if (!after_rewritten && links(tokens, span.begin - 1)) {
        result.back() = ' ';
      } else if (after_rewritten || crowds(before) || before.one_of(",.)")) {
        result += ' ';
      }
    }
    words.clear();
    append_usual(words, span.reading);
    result += words;
    if (tokens[span.end].tight && crowds(tokens[span.end])) result += ' ';
  }
  return result.append(copied, text.data() + text.size());
}

std::vector<SpokenSpan> Normalizer::sample(std::string_view text, double variety,
                                           uint64_t seed) const {
  Arena arena;
  const Arena::Use use(arena);
  const Tokens tokens(text);
  const SpanGraph graph = scan(tokens, SpanFinder::kEveryWay);
  Sampler sampler(variety, seed);
  std::vector<SpokenSpan> spans;
  for (int at = 0; at < tokens.size();) {
    const Span& span = graph.spoken_choice(at);
    std::string words;
    sampler.append(words, *span.reading.node());
    spans.push_back(
        {tokens.text(span.begin, span.end), span.kind, ascii_lowered(std::move(words))});
    at = span.end;
  }
  return spans;
}

}  // namespace verbeam::text

// Text in a language that the library lacks.

#include "text/readings/normalizer.h"

namespace verbeam::text {
namespace {

class LiteralFinder : public SpanFinder {
 public:
  explicit LiteralFinder(const Tokens& tokens) : tokens_(tokens) {}

  void find(int token, std::vector<Span>& spans) override {
    const int end = end_of_number(token);
    const bool silent = end == token + 1 && tokens_[token].type == Token::kPunctuation &&
                        !tokens_[token].one_of("$%&+<=>@#") &&
                        !(tokens_[token].one_of("'\"") && follows_digits(token));
    spans.push_back({token, end, silent ? Kind::kPunct : Kind::kPlain, Span::kAsWritten,
                     silent ? silence() : say(tokens_.folded(token, end)), false});
  }

 private:
  bool follows_digits(int token) const {
    return tokens_[token].tight && tokens_[token - 1].digits();
  }
  bool leads_digits(int token) const {
    return tokens_[token + 1].tight && tokens_[token + 1].digits();
  }

  // A sign and the marks between digits belong to the value: "-1,5" is one word.
  int end_of_number(int token) const {
    const bool sign = !tokens_[token].tight && tokens_[token].one_of("-.,") && leads_digits(token);
    int end = token + 1 + sign;
    while (end - token < kReach - 2 && follows_digits(end) && tokens_[end].one_of(".,:/-") &&
           leads_digits(end)) {
      end += 2;
    }
    return end;
  }

  const Tokens& tokens_;
};

class LiteralNormalizer : public Normalizer {
 public:
  std::unique_ptr<SpanFinder> finder(const Tokens& tokens, SpanFinder::Mode) const override {
    return std::make_unique<LiteralFinder>(tokens);
  }
  bool splits_a_number(std::string_view, size_t, bool) const override { return false; }
  std::span<const std::string_view> interjections() const override { return {}; }
  bool says_an_amount(const Tokens&, int) const override { return false; }
};

}  // namespace

const Normalizer& literal_normalizer() {
  static const LiteralNormalizer normalizer;
  return normalizer;
}

}  // namespace verbeam::text

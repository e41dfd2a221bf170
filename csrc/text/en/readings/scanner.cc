#include "text/en/readings/scanner.h"

#include <algorithm>

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

using Rule = void (*)(Scanner&, int);

// The first rule to claim a token gives its usual reading.
constexpr Rule kDigitRules[] = {read_web_address, read_date,    read_time,   read_telephone,
                                read_decade,      read_ordinal, read_amount, read_number};
constexpr Rule kMarkRules[] = {read_tag,  read_telephone,    read_decade, read_amount,
                               read_rate, read_abbreviation, read_mark};
constexpr Rule kListedWordRules[] = {read_web_address,  read_date,         read_amount, read_rate,
                                     read_address_word, read_abbreviation, read_roman,  read_word};
constexpr Rule kWordRules[] = {read_web_address, read_roman, read_word};

}  // namespace

Scanner::Scanner(const Tables& tables, const Tokens& tokens, Mode mode)
    : tables_(tables), tokens_(tokens), mode_(mode) {
  entries_.reserve(tokens.size());
  for (int i = 0; i < tokens.size(); ++i) {
    entries_.push_back(tokens[i].digits() ? nullptr : tables.find(tokens[i].folded));
  }
}

void Scanner::find(int token, std::vector<Span>& spans) {
  spans_ = &spans;
  current_ = token;
  claimed_ = false;
  const size_t first = spans.size();
  std::span<const Rule> rules = kWordRules;
  if (entries_[token]) rules = kListedWordRules;
  if (tokens_[token].digits()) rules = kDigitRules;
  if (tokens_[token].mark()) rules = kMarkRules;
  for (const Rule rule : rules) {
    rule(*this, token);
    if (claimed_ && mode_ == kUsual) return;
  }
  read_paraphrase(*this, token);

  const std::span found = std::span(spans).subspan(first);
  // A unit is the same unit when it is spelled out.
  if (const Reading unit = inside(Kind::kMeasure) ? usual_.unit : unit_after_words(*this, token)) {
    for (Span& span : found) span.unit = span.unit ? span.unit : unit;
  }
  if (token >= usual_.end) usual_ = *std::ranges::find_if(found, &Span::usual);
}

void Scanner::offer(int end, Kind kind, Reading reading, Span::Use use, Reading unit) {
  if (!reading) return;
  if (claimed_ && use == Span::kRewritten) use = Span::kOther;
  if (mode_ == kUsual && (claimed_ || use == Span::kOther)) return;
  claimed_ |= use == Span::kRewritten || use == Span::kAsWritten;
  bool numeric = kind == Kind::kCardinal || kind == Kind::kOrdinal || kind == Kind::kFraction;
  for (int i = current_; i < end && !numeric; ++i) numeric = tokens_[i].digits();
  if (tokens_[end - 1].digits() && attached(end, "'") && attached(end + 1, "s")) {
    reading = inflected(reading, possessive_of);
    end += 2;
  }
  spans_->push_back({current_, end, kind, use, reading, numeric, unit});
}

Scanner::Match Scanner::match(int token, uint32_t roles) const {
  const Entries* first = entries_at(token);
  if (!first) return {};
  if (first->starts_longer) {
    for (int end = std::min(token + Tables::kMaxTokens, tokens_.size()); end > token + 1; --end) {
      const Entries* entries = tables_.find(tokens_.folded(token, end));
      if (entries && entries->roles & roles) return {entries, entries->find(roles), end};
    }
  }
  return {first, first->find(roles), token + 1};
}

bool Scanner::name(int token) const {
  if (!tokens_[token].word()) return false;
  return (tokens_.caseless() || tokens_[token].capitalized) && !has(token, kFunctionWord);
}

int Scanner::past_stop(int token) const {
  if (!attached(token, ".")) return token;
  const Token& next = tokens_[token + 1];
  const bool ends_sentence = next.type == Token::kEdge || next.one_of(".\n\"") ||
                             (next.capitalized && !tokens_.caseless());
  return token + !ends_sentence;
}

}  // namespace verbeam::text

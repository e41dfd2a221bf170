#include "text/format/passage.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::formatting {
namespace {

constexpr std::u32string_view kOpening = U"\"'“‘«„([{¿¡*";
constexpr std::u32string_view kClosing = U"\"'”’“»)]}*";
constexpr std::u32string_view kStops = U".?!…。？！؟।";
constexpr std::u32string_view kPauses = U",:;-–—，、：；،؛";

bool among(std::u32string_view set, char32_t c) { return set.find(c) != set.npos; }
bool is_plain(char c) { return is_ascii_lower(c) || is_digit(c); }

std::string_view between(const char* begin, const char* end) { return {begin, end}; }

// "a.m", "u.s.a"
bool has_initials(std::string_view key) {
  const size_t size = key.size();
  return size >= 3 && key[size - 2] == '.' && !is_digit(key[size - 1]);
}

// Takes the next stretch between spaces off `rest`.
std::string_view pop_token(std::string_view& rest) {
  const char* begin = nullptr;
  while (!rest.empty()) {
    const char* at = rest.data();
    bool space = false;
    if (rest[0] > ' ' && rest[0] <= '~') {
      rest.remove_prefix(1);
    } else {
      space = unicode::is_space(utf8::pop(rest));
    }
    if (space && begin) return between(begin, at);
    if (!space && !begin) begin = at;
  }
  return begin ? between(begin, rest.data()) : std::string_view();
}

// The token without the punctuation around it; empty if that is all there is.
std::string_view core_of(std::string_view token) {
  while (!token.empty() && !is_plain(token.back())) {
    std::string_view shorter = token;
    const char32_t c = utf8::pop_back(shorter);
    if (!among(kClosing, c) && !is_mark(c)) break;
    token = shorter;
  }
  while (!token.empty() && !is_plain(token.front())) {
    std::string_view shorter = token;
    if (!among(kOpening, utf8::pop(shorter))) break;
    token = shorter;
  }
  return token;
}

}  // namespace

bool is_mark(char32_t c) { return among(kStops, c) || among(kPauses, c); }

HeardWord::Break break_between(const PassageWord& word, const PassageWord& next) {
  if (word.parted || !next.lead.empty() || next.first_token > word.last_token + 1)
    return HeardWord::kMark;
  if (word.gap == "-") return HeardWord::kHyphen;
  return word.trail.empty() && !word.has_mark ? HeardWord::kSpace
         : word.trail == ","                  ? HeardWord::kComma
                                              : HeardWord::kMark;
}

std::vector<HeardWord> as_heard(std::span<const PassageWord> words) {
  std::vector<HeardWord> heard;
  heard.reserve(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    const PassageWord& word = words[i];
    const HeardWord::Break after =
        i + 1 < words.size() ? break_between(word, words[i + 1]) : HeardWord::kMark;
    heard.push_back({word.fixed() ? "" : word.key, after, word.pause});
  }
  return heard;
}

Passage::Passage(std::string_view text, const std::vector<Origin>& origins, size_t frozen,
                 const Grammar* grammar)
    : opening_(text), text_size_(text.size()), grammar_(grammar) {
  if (text.size() > UINT32_MAX / 2) reject("a text must be under 2 GB; format it in parts");
  const auto close_gap = [&](const char* end) {
    if (words.empty()) {
      opening_ = between(text.data(), end);
    } else {
      words.back().gap = between(words.back().trail.data() + words.back().trail.size(), end);
      describe(words.back());
    }
  };
  words.reserve(std::ranges::count(text, ' ') + 1);
  std::string_view rest = text, token;
  uint32_t count = 0;
  InterruptPacer pacer;
  for (; !(token = pop_token(rest)).empty(); ++count) {
    pacer.count();
    const std::string_view core = core_of(token);
    if (core.empty()) continue;
    close_gap(token.data());
    PassageWord& word = words.emplace_back();
    word.lead = between(token.data(), core.data());
    word.text = core;
    word.trail = token.substr(word.lead.size() + core.size());
    word.first_token = word.last_token = count;
    word.frozen = count < frozen;
    if (count < origins.size()) {
      word.pause = origins[count].pause;
      word.boosted = origins[count].boosted;
      word.parted = origins[count].parted;
      word.mark_cost = origins[count].mark_cost;
    }
  }
  close_gap(text.data() + text.size());
  if (!origins.empty() && origins.size() != count) {
    reject("the text has ", count, " words, not ", origins.size());
  }
}

void Passage::describe(PassageWord& word) {
  word.key = word.text;
  word.has_capital = false;
  if (!std::ranges::all_of(word.text, is_plain)) {
    word.has_capital = letters::cases(word.text).upper;
    std::string key = letters::lower(word.text);
    for (size_t at = 0; (at = key.find("’", at)) != key.npos;) key.erase(at, 2)[at] = '\'';
    if (key != word.text) word.key = keep(std::move(key));
  }
  word.has_mark = word.ends_sentence = word.abbreviation = false;
  if (word.trail.empty() && word.gap.size() <= 1) return;
  int marks = 0;
  for (std::string_view after : {word.trail, word.gap}) {
    while (!after.empty()) {
      const char32_t c = utf8::pop(after);
      marks += is_mark(c);
      word.ends_sentence |= among(kStops, c);
    }
  }
  word.has_mark = marks > 0;
  if (word.trail.starts_with('.') &&
      (has_initials(word.key) || (grammar_ && grammar_->is_abbreviation(word.key)))) {
    word.abbreviation = marks == 1;
    word.ends_sentence = word.trail.find_first_of("?!") != word.trail.npos;
  }
}

void Passage::split_hyphens() {
  const auto is_compound = [&](const PassageWord& word) {
    const size_t at = word.key.find('-');
    return at != word.key.npos && !word.replaced && word.key.size() == word.text.size() &&
           grammar_->is_one_number(word.key.substr(0, at), word.key.substr(at + 1));
  };
  if (std::ranges::none_of(words, is_compound)) return;
  std::vector<PassageWord> parted;
  for (PassageWord word : words) {
    if (is_compound(word)) {
      const size_t at = word.key.find('-');
      PassageWord& first = parted.emplace_back(word);
      first.text = word.text.substr(0, at);
      first.trail = {};
      first.gap = "-";
      first.pause = 0;
      first.parted = false;
      word.lead = {};
      word.text.remove_prefix(at + 1);
      describe(first);
      describe(word);
    }
    parted.push_back(word);
  }
  words = std::move(parted);
}

bool Passage::is_all_capitals() const {
  size_t capitals = 0;
  for (const PassageWord& word : words) {
    if (word.frozen || word.boosted) continue;
    if (letters::cases(word.text).lower) return false;
    // Codes and units have their capitals anyway: "SW1A 1AA", "5 GB".
    const bool after_digits = &word != words.data() && has_digit((&word - 1)->key);
    capitals += word.has_capital && !has_digit(word.key) && !after_digits;
  }
  // "NASA." is a finished sentence.
  return capitals > 1 || (capitals == 1 && !words.back().has_mark);
}

void Passage::lower_case() {
  for (PassageWord& word : words) {
    if (word.frozen || word.boosted || !word.has_capital) continue;
    word.text = keep(letters::lower(word.text));
    word.has_capital = false;
  }
}

std::string Passage::write() const {
  std::string text;
  text.reserve(text_size_ + words.size() / 4 + 1);
  text += opening_;
  for (const PassageWord& word : words) {
    if (!word.lead.empty()) text += word.lead;
    text += word.text;
    if (!word.trail.empty()) text += word.trail;
    if (word.mark && !(word.mark == '.' && word.abbreviation)) text += word.mark;
    text += word.gap;
  }
  return text;
}

std::vector<Origin> Passage::trace(const std::vector<Origin>& origins) const {
  std::vector<Origin> traced;
  size_t next = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const PassageWord& word = words[i];
    // Tokens of punctuation alone are no words, and stay as they were.
    for (; next < word.first_token; ++next) traced.push_back(origins[next]);
    next = word.last_token + 1;
    if (i == 0 || words[i - 1].gap != "-") traced.push_back(origins[word.first_token]);
    Origin& origin = traced.back();
    origin.last = origins[word.last_token].last;
    origin.pause = word.pause;
    origin.boosted = word.boosted;
    if (word.kind) origin.kind = word.kind;
    // The tagger may know better than "digits".
    const std::string_view own = word.kind ? word.kind : "";
    if (word.private_kind && own != "telephone" && own != "card" && own != "postcode")
      origin.kind = word.private_kind;
    origin.unbroken = word.unbroken || origins[word.last_token].unbroken;
    // A fragment may hold a space, as the no-break one of a French "10 %".
    if (!word.spelled) continue;
    bool after_space = false;
    for (std::string_view rest = word.text; !rest.empty();) {
      const bool space = unicode::is_space(utf8::pop(rest));
      if (space && !after_space) {
        traced.push_back(traced.back());
        traced.end()[-2].pause = 0, traced.end()[-2].unbroken = true;
      }
      after_space = space;
    }
  }
  traced.insert(traced.end(), origins.begin() + next, origins.end());
  return traced;
}

}  // namespace verbeam::formatting

// Abbreviations, letter sequences and ordinary words.

#include <algorithm>

#include "text/en/readings/numbers.h"
#include "text/en/readings/rules/rules.h"

namespace verbeam::text {
namespace {

constexpr int kMaxSpelled = 24;

bool vowel(char letter) {
  return std::string_view("aeiouy").find(letter) != std::string_view::npos;
}

bool unpronounceable(std::string_view word, bool capitals) {
  if (word.find_first_of("aeiouy") == word.npos) return true;
  if (!capitals) return false;
  if (word.size() <= 3) return true;
  if (word.size() > 5) return false;
  constexpr std::string_view kOnsets =
      "bl br ch cl cr dr fl fr gl gr kn ph pl pr sc sh sk sl sm sn sp st sw th tr tw wh wr";
  constexpr std::string_view kCodas =
      "ch ck ct ff ft ht ld lf lk ll lm lp lt mp nc nd ng nk nt pt rb rd rk rl rm rn rp rt sh sk "
      "sp ss st th wn";
  const std::string_view onset = word.substr(0, 2), coda = word.substr(word.size() - 2);
  return (!vowel(onset[0]) && !vowel(onset[1]) && kOnsets.find(onset) == kOnsets.npos) ||
         (!vowel(coda[0]) && !vowel(coda[1]) && coda[1] != 's' && kCodas.find(coda) == kCodas.npos);
}

Reading letters_or_word(std::string_view word, bool capitals) {
  if (word.size() == 1) return word;
  return unpronounceable(word, capitals) ? spelled(word) | word
                                         : say(word) | when(capitals, spelled(word));
}

// "PyTorch": py torch. "OpenAI": open a i.
Reading by_humps(const Token& token) {
  Reading words = silence();
  const std::string_view written = token.text;
  for (size_t begin = 0, end = 1; end <= written.size(); ++end) {
    const bool boundary = end == written.size() ||
                          (is_ascii_upper(written[end]) &&
                           (!is_ascii_upper(written[end - 1]) ||
                            (end + 1 < written.size() && !is_ascii_upper(written[end + 1]))));
    if (!boundary) continue;
    words +=
        letters_or_word(token.folded.substr(begin, end - begin), is_ascii_upper(written[end - 1]));
    begin = end;
  }
  return words;
}

// "U.S.A." and "u.s".
void read_initials(Scanner& text, int at) {
  std::string letters(text[at].folded);
  int end = at + 1;
  while (letters.size() < kMaxSpelled && text.attached(end, ".") && text[end + 1].word() &&
         text[end + 1].size() == 1 &&
         (text[end + 1].tight || (text[end + 1].upper && text.attached(end + 2, ".")))) {
    letters += text[end + 1].folded;
    end += 2;
  }
  if (letters.size() < 2) return;
  text.offer(end + text.attached(end, "."), Kind::kLetters, spelled(letters) | Arena::keep(letters),
             Span::kSpelled);
}

void read_letters(Scanner& text, int at) {
  const Token& token = text[at];
  if (token.size() == 1) return read_initials(text, at);
  // A sentence in capitals says nothing about its words.
  const bool capitals = token.upper && (!text.tokens().caseless() || text.tokens().size() <= 4 ||
                                        !text.ends_word(at + 1));
  std::string_view word = token.folded;
  if (!capitals && !token.mixed && word.find_first_of("aeiouy") != word.npos) return;
  const bool possessive = word.ends_with("'s");
  const std::string_view stem = token.text.substr(0, word.size() - (possessive ? 2 : 1));
  const bool plural =
      token.text.back() == 's' && stem.size() > 1 && std::ranges::all_of(stem, is_ascii_upper);
  if (plural) {
    word = word.substr(0, stem.size());
    const Reading letters = inflected(letters_or_word(word, true), possessive_of);
    return text.offer(at + 1, Kind::kLetters, letters | token.folded, Span::kSpelled);
  }
  if (word.find('\'') != word.npos) return;
  if (text.has(at, kFunctionWord) && text.tokens().caseless() && !text.attached(at + 1, "&"))
    return;
  if (token.mixed) return text.offer(at + 1, Kind::kPlain, by_humps(token) | word, Span::kSpelled);
  const Reading reading = letters_or_word(word, capitals);
  text.offer(at + 1, unpronounceable(word, capitals) ? Kind::kLetters : Kind::kPlain, reading,
             Span::kSpelled);
}

// Without its capitals, "cds" may still be "c d's".
void read_spelled_plural(Scanner& text, int at) {
  std::string_view word = text[at].folded;
  if (word.size() < 2 || word.size() > kMaxSpelled || !word.ends_with('s')) return;
  word.remove_suffix(word.ends_with("'s") ? 2 : 1);
  text.offer(at + 1, Kind::kLetters, inflected(spelled(word), possessive_of), Span::kOther);
}

}  // namespace

void read_abbreviation(Scanner& text, int at) {
  const auto match = text.match(at, kAbbreviation | kPossible | kTitle | kBeforeNumber);
  if (!match || (text[at].word() && !text.starts_word(at))) return;
  const bool stop = text.attached(match.end, ".");
  const int next = match.end + stop;
  // "MS" and "Dr" differ in a text that has cases.
  const bool initialism =
      text[at].upper && text[at].size() > 1 && !text.tokens().caseless() && !stop;
  for (const Entry& row : match.entries->rows) {
    bool usual = false;
    int end = match.end;
    if (row.role == kAbbreviation) {
      usual = !initialism && (text[match.end - 1].mark() || text.ends_word(match.end));
      end = row.value == "leads" && next < text.tokens().size() ? next : text.past_stop(match.end);
    } else if (row.role == kTitle) {
      // A title that is also a word ("gen", "rep") needs its full stop.
      const bool marked = row.value != "word" || (stop && text.name(at));
      usual = marked && !initialism && text.name(next);
      if (!marked && !text.fragment() && !(text.name(at) && text[next].capitalized)) continue;
      if (usual) end = next;
    } else if (row.role == kBeforeNumber) {
      const bool numeral = text[next].digits() || (text[next].upper && text[next].size() > 1 &&
                                                   roman_value(text[next].folded));
      // "No. 5" is a number; "no 5 year plan" and "he said no. 5 left" are not.
      usual = numeral && !initialism &&
              (row.value != "word" || (stop && (text[at].capitalized || text.tokens().caseless())));
      if (!numeral && !(text.fragment() && next == text.tokens().size())) continue;
      if (usual) end = next;
    } else if (row.role != kPossible || (text[at - 1].digits() && text.has(at, kUnit))) {
      continue;
    }
    text.offer_if(usual, usual ? end : match.end, Kind::kPlain, row.spoken);
  }
}

void read_word(Scanner& text, int at) {
  const Token& token = text[at];
  if (token.ascii) {
    if (token.size() <= kMaxSpelled) read_letters(text, at);
    if (text.fragment()) read_spelled_plural(text, at);
    if (token.is("x") && text[at + 1].digits() && at > 0) {
      const bool sized = text[at - 1].digits() && !text[at - 1].is("0");
      const bool power = text[at + 1].is("10") && text[at + 2].is("^");
      text.offer_if(sized, at + 1, Kind::kPlain, power ? say("times") | "by" : say("by") | "times");
    } else if (token.is("x") && text[at - 1].digits()) {
      // "3x fewer", but not the "A3x" or "0x" of a code.
      const bool factor = token.tight && text.starts_word(at - 1) && !text[at - 1].is("0") &&
                          (!token.upper || text.tokens().caseless());
      text.offer_if(factor, at + 1, Kind::kPlain, "times");
    }
  } else if (const auto letter = text.match(at, kGreek);
             letter && !text.tokens().has_greek_word()) {
    text.offer(at + 1, Kind::kVerbatim, letter.entry->spoken);
  }
  text.offer(at + 1, Kind::kPlain, plain_word(token.folded), Span::kAsWritten);
}

}  // namespace verbeam::text

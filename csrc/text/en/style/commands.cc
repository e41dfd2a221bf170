#include "base/ascii.h"
#include "base/fields.h"
#include "lm/vocabulary.h"
#include "text/en/style/style.h"
#include "text/en/writing/lexicon.h"

namespace verbeam::formatting::en {
namespace {

using enum Command::Role;

// The n-gram model charges a reading for a rare word, so a command that is seldom dictated, and
// whose words are rare too, needs a cost to match.
constexpr float kSeldomAWord = -5, kConstant = 0, kUsual = 2, kRare = 5.5f, kMostlyAWord = 9;

// In nats.
constexpr float kAfterDeterminer = 20;
// These were fitted on real sentences, with the weights in format/dictation.cc.
constexpr float kInNounPhrase = 1.2f;
constexpr float kWeightOfWordBefore = 1.3f, kWeightOfWordAfter = 1.6f, kWeightOfAdjective = 0.7f;
// "in the trial period", from a speaker who would have said "period" twice for a mark.
constexpr float kKnownNounPhrase = 9;
constexpr float kAsVerb = 6, kAfterUncountedTime = -2, kBeforeConjunction = 12;

constexpr Command kCommands[] = {
    {"comma", ",", kPause, kSeldomAWord},
    {"colon", ":", kPause, kRare},
    {"semicolon", ";", kPause, kUsual, {}, false, "comma"},
    {"semi colon", ";", kPause, kUsual, {}, false, "comma"},
    {"full stop", ".", kStop, kUsual},
    {"fullstop", ".", kStop, kUsual},
    {"question mark", "?", kStop, kUsual},
    {"exclamation mark", "!", kStop, kRare},
    {"exclamation point", "!", kStop, kRare},
    {"ellipsis", "...", kStop, kRare},
    {"dot dot dot", "...", kStop, kRare},
    {"new line", "\n", kBreak, kRare},
    {"newline", "\n", kBreak, kRare},
    {"next line", "\n", kBreak, kRare},
    {"new paragraph", "\n\n", kBreak, kRare},
    {"new para", "\n\n", kBreak, kRare},
    {"next paragraph", "\n\n", kBreak, kRare},
    {"quote", "\"", kOpens, kRare, "\"", true},
    {"open quote", "\"", kOpens, kRare, "\""},
    {"open quotes", "\"", kOpens, kRare, "\""},
    {"begin quote", "\"", kOpens, kRare, "\""},
    {"open quotation mark", "\"", kOpens, kRare, "\""},
    {"open inverted commas", "\"", kOpens, kRare, "\""},
    {"close inverted commas", "\"", kCloses, kRare},
    {"unquote", "\"", kCloses, kRare},
    {"close quote", "\"", kCloses, kRare},
    {"close quotes", "\"", kCloses, kRare},
    {"end quote", "\"", kCloses, kRare},
    {"end quotes", "\"", kCloses, kRare},
    {"end of quote", "\"", kCloses, kRare},
    {"close quotation mark", "\"", kCloses, kRare},
    {"open single quote", "'", kOpens, kRare, "'"},
    {"close single quote", "'", kCloses, kRare},
    {"open parenthesis", "(", kOpens, kRare, ")"},
    {"open parentheses", "(", kOpens, kRare, ")"},
    {"open paren", "(", kOpens, kRare, ")"},
    {"left parenthesis", "(", kOpens, kRare, ")"},
    {"left paren", "(", kOpens, kRare, ")"},
    {"close parenthesis", ")", kCloses, kRare},
    {"close parentheses", ")", kCloses, kRare},
    {"close paren", ")", kCloses, kRare},
    {"right parenthesis", ")", kCloses, kRare},
    {"right paren", ")", kCloses, kRare},
    {"open square bracket", "[", kOpens, kRare, "]"},
    {"close square bracket", "]", kCloses, kRare},
    {"dash", "–", kBetween, kMostlyAWord},
    {"em dash", "—", kBetween, kRare},
    {"ampersand", "&", kBetween, kRare},
    {"hyphen", "-", kJoins, kRare},
    {"slash", "/", kJoins, kMostlyAWord},
    {"forward slash", "/", kJoins, kMostlyAWord},
    {"at sign", "@", kJoins, kMostlyAWord},
    {"apostrophe s", "'s", kSuffix, kRare},
};

// How much likelier than anywhere, in nats, a word is before ("trial<period") or after
// ("colon>cancer") a command's words where those are meant as words. And what speaks against
// a mark after an article and a word ("huge^").
class Neighbours {
 public:
  Neighbours() {
    // It has the models' licence, and dictation needs those in any case.
    std::string_view rest = ""
#ifndef VERBEAM_WITHOUT_MODELS
#include "text/en/style/neighbours.inc"
#endif
        ;
    while (!rest.empty()) {
      std::string_view entry = pop_field(rest, ' ');
      pairs_.add(pop_field(entry, '='));
      nats_.push_back(static_cast<float>(entry[0] - '0'));
    }
  }

  float nats(std::string_view left, char side, std::string_view right) const {
    std::string pair(left);
    std::ranges::replace((pair += side) += right, ' ', '_');
    const WordId id = pairs_.find(pair);
    return id == kNoWord ? 0 : nats_[id];
  }

 private:
  Vocabulary pairs_;
  std::vector<float> nats_{0};  // by the id in `pairs_`
};

}  // namespace

std::vector<Command> commands(bool british) {
  std::vector<Command> all(std::begin(kCommands), std::end(kCommands));
  if (!british) all.push_back({"period", ".", kStop, kConstant});
  // Brackets are round in Britain, and square in America.
  const std::string_view opener = british ? "(" : "[", closer = british ? ")" : "]";
  for (const std::string_view spoken : {"open bracket", "open brackets"})
    all.push_back({spoken, opener, kOpens, kRare, closer});
  for (const std::string_view spoken : {"close bracket", "close brackets"})
    all.push_back({spoken, closer, kCloses, kRare});
  return all;
}

bool is_determiner(std::string_view key) {
  return is_among(key, {"a", "an", "the", "my", "your", "his", "its", "our", "their", "every"});
}

bool names_by_letter(std::string_view key) {
  return sense_of(key).has(Sense::kNumbered) ||
         is_among(key, {"vitamin", "plan", "option", "exhibit", "hepatitis"});
}

float evidence_of_words(const Command& command, std::span<const std::string_view> before,
                        std::string_view after, bool is_alone) {
  static const auto* neighbours = new Neighbours;
  float nats = kWeightOfWordAfter * neighbours->nats(command.spoken, '>', after);
  if (command.written == ":" && is_among(after, {"and", "or"})) nats += kBeforeConjunction;
  if (before.empty()) return nats;
  const std::string_view last = before.back();
  const auto earlier = before.first(before.size() - 1);
  // "a busy month period" has none of what makes "six month period" usual.
  const bool is_uncounted =
      sense_of(last).has(Sense::kSpan) && !earlier.empty() &&
      !sense_of(earlier.back()).number.is_number() && !has_digit(earlier.back()) &&
      !is_among(earlier.back(), {"prior", "previous", "same", "full", "half", "multi"});
  if (is_uncounted) return nats + kAfterUncountedTime;
  const float usual_before = neighbours->nats(last, '<', command.spoken);
  // The letter of "vitamin a comma" is no article.
  const bool is_letter = last == "a" && !earlier.empty() && names_by_letter(earlier.back());
  if (!is_letter)
    nats += kWeightOfWordBefore * usual_before + kAfterDeterminer * is_determiner(last);
  const auto counts = [](std::string_view key) {
    return is_among(key, {"each", "any", "no", "one", "another", "many"});
  };
  const auto points = [](std::string_view key) {
    return is_among(key, {"the", "a", "an", "this", "that"});
  };
  if (std::ranges::any_of(earlier, is_determiner) || std::ranges::any_of(before, counts) ||
      (!earlier.empty() && points(earlier.back()))) {
    nats += kInNounPhrase + (is_letter ? 0 : kWeightOfAdjective * neighbours->nats(last, '^', ""));
  }
  // "this" and "that" end many a text.
  nats += kInNounPhrase * (!after.empty() && is_among(last, {"this", "that"}));
  if (is_alone && (last == "her" || (usual_before > 0 && std::ranges::any_of(earlier, points))))
    nats += kKnownNounPhrase;
  // These may stand alone, but seldom before a command that starts with an adjective.
  if ((command.spoken.starts_with("new") || command.spoken.starts_with("next")) &&
      is_among(last, {"each", "this", "her", "another", "whole", "brand"})) {
    nats += kAfterDeterminer / 2;
  }
  if (is_among(command.spoken, {"dash", "slash"}) &&
      is_among(last, {"to", "will", "would", "must", "can", "could", "may", "might", "should", "i",
                      "we", "they"})) {
    nats += kAsVerb;
  }
  return nats;
}

}  // namespace verbeam::formatting::en

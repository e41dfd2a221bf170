#include "text/grammar/fragments.h"

#include "base/ascii.h"
#include "base/unicode.h"

namespace verbeam::formatting {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Where `part` next stands, unless a digit that another word must have said comes first.
size_t find_near(std::string_view text, size_t from, std::string_view part) {
  const size_t at = part.empty() ? kNowhere : text.find(part, from);
  return at <= text.find_first_of("123456789", from) ? at : kNowhere;
}

}  // namespace

std::vector<size_t> cut_text(const Candidate& candidate, std::span<const HeardWord> words,
                             const Grammar& grammar) {
  words = words.subspan(candidate.first, candidate.last - candidate.first);
  const std::string text = ascii_lowered(candidate.text);
  std::vector<size_t> cuts;
  size_t placed = 0;  // the end of the last word that was found in the text
  size_t lost = 0;    // how many words since then were not
  const auto place_lost = [&](size_t end) {
    // The first takes what lies between, as "hundred" takes its zeros.
    for (; lost > 1; --lost) cuts[cuts.size() - lost + 1] = end;
    lost = 0;
  };
  for (size_t i = 0; i < words.size(); ++i) {
    std::string part = grammar.digits_for(words.subspan(i));
    size_t at = find_near(text, placed, part);
    if (at == kNowhere) at = find_near(text, placed, part = words[i].key);
    if (at == kNowhere) {
      cuts.push_back(placed);
      ++lost;
      continue;
    }
    // Separators go with what follows them, but for those before a space.
    size_t cut = at;
    while (!lost && cut > placed && text[cut] != ' ' && !is_ascii_letter(text[cut - 1])) --cut;
    place_lost(cut);
    cuts.push_back(i ? cut : 0);
    placed = at + part.size();
  }
  place_lost(text.size());
  cuts.push_back(text.size());
  return cuts;
}

std::vector<std::string> tags_of(const Candidate& candidate, std::span<const HeardWord> words,
                                 const Grammar& grammar) {
  const std::vector<size_t> cuts = cut_text(candidate, words, grammar);
  const std::string text = ascii_lowered(candidate.text);
  // A currency's sign is written first, and said by the first word that has no text of its own.
  size_t sign = candidate.shape == Shape::kMoney && text.starts_with(candidate.unit)
                    ? candidate.unit.size()
                    : 0;
  size_t sign_word = 0;
  for (size_t i = cuts.size() - 1; i-- > 1 && cuts[i] == text.size();) sign_word = i;
  if (!sign_word) sign = 0;

  std::vector<std::string> tags;
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const size_t begin = std::max(cuts[i], sign), end = std::max(cuts[i + 1], begin);
    std::string body(unicode::trimmed(std::string_view(text).substr(begin, end - begin)));
    const bool opens = begin == sign || text[begin] == ' ' || text[begin - 1] == ' ';
    const bool closes = end == text.size() || text[end] == ' ' || (end && text[end - 1] == ' ');
    std::ranges::replace(body, ' ', '_');
    if (sign && i == sign_word) {
      tags.push_back("_" + text.substr(0, sign) + "<<");
    } else if (body.empty()) {
      tags.emplace_back("<DELETE>");
    } else if (body == words[candidate.first + i].key &&
               ((opens && closes) || candidate.shape == Shape::kElectronic) && body.size() > 1) {
      tags.emplace_back("<SELF>");
    } else {
      tags.push_back((opens ? "_" : "") + body + (closes ? "_" : ""));
    }
  }
  return tags;
}

}  // namespace verbeam::formatting

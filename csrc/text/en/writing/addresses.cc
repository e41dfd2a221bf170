// address = [scheme | name "at"] name "dot" domain ("dot" domain)* ["colon" port] ("slash" name)*
// name    = piece ([separator] piece)*, each piece a word, a letter or digits

#include <algorithm>

#include "base/ascii.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

constexpr size_t kLongestName = 20;  // in words
// "dot" and any word end an address only if its start shows that it is one.
constexpr float kUnlistedDomain = 3.5f;
constexpr size_t kMostWholeWords = 5;

char separator_at(const Speech& speech, size_t at) {
  const std::string_view key = speech.key(at);
  return key == "dot"                       ? '.'
         : key == "dash" || key == "hyphen" ? '-'
         : key == "underscore"              ? '_'
         : key == "plus"                    ? '+'
                                            : 0;
}

bool is_piece(const Speech& speech, size_t at) {
  const std::string_view key = speech.key(at);
  const auto is_plain = [](char c) { return is_ascii_letter(c) || is_digit(c); };
  return !key.empty() && std::ranges::all_of(key, is_plain) && !separator_at(speech, at) &&
         !speech.is_any(at, {"at", "slash", "colon"});
}

struct Name {
  size_t first, last;
  std::string text = {};
  float cost = 0;
};

std::optional<Name> name_between(const Proposal& speech, size_t first, size_t last) {
  if (!is_piece(speech, first) || !is_piece(speech, last - 1) || speech.tied(first - 1)) return {};
  Name name{first, last};
  size_t whole_words = 0;
  bool after_word = false;
  for (size_t at = first; at < last;) {
    if (const char separator = separator_at(speech, at)) {
      if (separator_at(speech, at + 1)) return {};
      name.text += separator, after_word = false, ++at;
      continue;
    }
    if (!is_piece(speech, at)) return {};
    const size_t repeats =
        at + 1 < last && speech.has(at + 1, kLetter) ? speech.sense(at).repeats : 0;
    std::vector<Digits> numbers =
        speech.has(at + (repeats > 0), kLetter) ? std::vector<Digits>() : strings_at(speech, at);
    std::erase_if(numbers, [&](const Digits& number) { return number.end > last; });
    if (!numbers.empty()) {
      const Digits& longest = *std::ranges::min_element(numbers, {}, [](const Digits& number) {
        return std::pair(-std::ptrdiff_t(number.end), number.groups == 1 ? 0 : number.cost);
      });
      if (speech.tied(longest.end - 1)) return {};
      name.text += longest.digits, at = longest.end;
      continue;
    }
    const bool whole = !repeats && !speech.has(at, kLetter);
    // Words run together in names, but seldom the little ones.
    if (whole && after_word) name.cost += 0.7f;
    if (whole && speech.has(at, kFunctionWord | kPronoun)) name.cost += 3;
    if (whole && ++whole_words > kMostWholeWords) return {};
    name.text += repeats ? std::string(repeats, speech.key(++at)[0]) : speech.key(at);
    after_word = whole, ++at;
  }
  // "the dot com boom", "write to us at"
  if (last == first + 1 && speech.has(first, kFunctionWord | kPronoun)) name.cost += 6;
  // It would leave the start of the name behind.
  if (separator_at(speech, first - 1) && is_piece(speech, first - 2)) name.cost += 3;
  return name;
}

std::vector<Name> names_before(const Proposal& speech, size_t last) {
  std::vector<Name> names;
  for (size_t first = last; first-- > last - std::min(last, kLongestName);) {
    if (!is_piece(speech, first) && !separator_at(speech, first)) break;
    if (auto name = name_between(speech, first, last)) names.push_back(std::move(*name));
  }
  return names;
}

// "dot com", "dot c o dot u k"
std::vector<Name> domains_at(const Speech& speech, size_t dot) {
  std::vector<Name> found;
  if (speech.key(dot) != "dot") return found;
  if (speech.has(dot + 1, kDomain))
    found.push_back({dot, dot + 2, "." + std::string(speech.key(dot + 1))});
  if (!speech.has(dot + 1, kDomain | kLetter | kFunctionWord) && is_piece(speech, dot + 1) &&
      !speech.number(dot + 1).is_number()) {
    found.push_back({dot, dot + 2, "." + std::string(speech.key(dot + 1)), kUnlistedDomain});
  }
  std::string spelled;
  for (size_t at = dot + 1; at < dot + 5 && speech.has(at, kLetter); ++at) {
    spelled += speech.key(at);
    if (spelled.size() > 1)
      found.push_back({dot, at + 1, "." + spelled, sense_of(spelled).has(kDomain) ? 0.f : 3.f});
  }
  return found;
}

// The domain, with each port and path that may follow it.
std::vector<Name> endings_at(const Proposal& speech, size_t dot) {
  std::vector<Name> endings = domains_at(speech, dot);
  for (size_t i = 0; i < endings.size() && endings.size() < 2 * kLongestName; ++i) {
    const Name head = endings[i];
    const bool forward = speech.key(head.last) == "forward";
    const bool port = speech.key(head.last) == "colon" && speech.number(head.last + 1).is_number();
    if (!port && speech.key(head.last + forward) != "slash") continue;
    endings[i].cost += 3;
    const size_t first = head.last + forward + 1;
    for (size_t last = first + 1; last < first + kLongestName; ++last) {
      if (!is_piece(speech, last - 1) && !separator_at(speech, last - 1)) break;
      if (const auto name = name_between(speech, first, last)) {
        endings.push_back(
            {dot, last, head.text + (port ? ":" : "/") + name->text, head.cost + name->cost});
      }
    }
  }
  for (Name& ending : endings) ending.cost += separator_at(speech, ending.last) ? 3 : 0;
  return endings;
}

// "h t t p s colon slash slash", before `last`
std::optional<Name> scheme_before(const Speech& speech, size_t last) {
  size_t colon = last;
  for (int slashes = 0; slashes < 2; ++slashes) {
    if (speech.key(--colon) != "slash") return {};
    colon -= speech.key(colon - 1) == "forward";
  }
  if (speech.key(--colon) != "colon") return {};
  std::string scheme;
  for (size_t first = colon; first-- > 0 && scheme.size() < 5;) {
    scheme.insert(0, speech.key(first));
    if (scheme == "http" || scheme == "https" || scheme == "ftp")
      return Name{first, last, scheme + "://", -2};
  }
  return {};
}

}  // namespace

void write_addresses(Proposal& speech, size_t dot) {
  const std::vector<Name> endings = endings_at(speech, dot);
  if (endings.empty()) return;
  for (const Name& host : names_before(speech, dot)) {
    std::vector<Name> openings{{host.first, host.first}};
    if (const auto scheme = scheme_before(speech, host.first)) openings.push_back(*scheme);
    if (speech.key(host.first - 1) == "at" && !host.text.starts_with("www.")) {
      for (Name& box : names_before(speech, host.first - 1)) {
        box.text += '@';
        openings.push_back(std::move(box));
      }
    }
    for (const Name& opening : openings) {
      const bool mail = opening.text.ends_with('@');
      for (const Name& ending : endings) {
        const bool announced = !opening.text.empty() || host.text.starts_with("www.");
        if (!announced && !speech.has(dot + 1, kDomain | kLetter)) continue;
        if (mail && ending.text.find_first_of("/:") != ending.text.npos) continue;
        speech
            .offer(opening.first, ending.last, Shape::kElectronic,
                   opening.cost + host.cost + ending.cost - 1,
                   opening.text + host.text + ending.text)
            .kind = mail ? "email" : "url";
      }
    }
  }
}

}  // namespace verbeam::formatting::en

#include "lexicon/token_set.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "base/error.h"
#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam {
namespace {

using Names = std::vector<std::string_view>;

constexpr size_t kMaxTokens = 1'000'000;
constexpr std::string_view kBlanks[] = {"",    "<blank>",     "[blank]",     "<blk>",
                                        "<b>", "<ctc_blank>", "<ctc-blank>", "<epsilon>"};
constexpr std::string_view kStandInBlanks[] = {"<pad>", "[pad]", "<eps>"};

bool among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_word_of(size_t least, std::string_view text) {
  const std::u32string characters = utf8::decode(text);
  return characters.size() >= least && std::ranges::all_of(characters, [](char32_t c) {
           return unicode::is_letter(c) || c - '0' < 10 || c == '_';
         });
}

bool is_special(std::string_view name) {
  if (name.size() < 3) return false;
  const std::string_view inner = name.substr(1, name.size() - 2);
  if (name.front() == '<' && name.back() == '>') return inner.find_first_of("<>") == inner.npos;
  return name == "⁇" || (name.front() == '[' && name.back() == ']' && is_word_of(2, inner));
}

bool marks_its_end(std::string_view name) {
  return std::ranges::any_of(std::array<std::string_view, 2>{"@@", "</w>"}, [&](auto mark) {
    return name.ends_with(mark) && is_word_of(1, name.substr(0, name.size() - mark.size()));
  });
}

// SentencePiece's "<0xC3>".
std::optional<std::string> byte_of_piece(std::string_view name) {
  if (name.size() != 6 || !name.starts_with("<0x") || name[5] != '>') return {};
  unsigned byte = 0;
  if (std::from_chars(&name[3], &name[5], byte, 16).ptr != &name[5]) return {};
  return std::string(1, static_cast<char>(byte));
}

// Byte-level BPE shows each unprintable byte as the next free character from U+0100.
std::optional<std::string> bytes_shown_by(std::string_view name) {
  static constexpr auto kByteOf = [] {
    std::array<int, 0x144> byte_of;
    byte_of.fill(-1);
    for (int byte = 0, free = 0x100; byte < 0x100; ++byte) {
      const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      byte_of[printable ? byte : free++] = byte;
    }
    return byte_of;
  }();
  std::string bytes;
  while (!name.empty()) {
    const char32_t c = utf8::pop(name);
    if (c >= kByteOf.size() || kByteOf[c] < 0) return {};
    bytes += static_cast<char>(kByteOf[c]);
  }
  return bytes;
}

// fairseq's and icefall's byte-level SentencePiece shows all but printable ASCII as the characters
// from U+0100 on that NFKC leaves alone.
std::optional<std::string> bytes_of_letters(std::string_view name) {
  constexpr std::u32string_view kSkipped = U"ĲĳĿŀŉſ";
  std::string bytes;
  for (const char32_t c : utf8::decode(name)) {
    if (c == U'▁' || (c >= ' ' && c <= '~')) {
      bytes += c == U'▁' ? ' ' : static_cast<char>(c);
      continue;
    }
    if (c < U'Ā' || c > U'Ʀ' || kSkipped.find(c) != kSkipped.npos) return {};
    const auto rank = c - U'Ā' - (std::ranges::lower_bound(kSkipped, c) - kSkipped.begin());
    bytes += static_cast<char>(rank < ' ' ? rank : rank - ' ' + 0x7F);
  }
  return bytes;
}

// An alphabet such as Latvian's lies among those letters too, but has none that starts a character
// of three bytes.
bool shows_bytes_as_letters(const Names& names) {
  bool whole_character = false;
  for (const std::string_view name : names) {
    if (is_special(name)) continue;
    const std::optional<std::string> bytes = bytes_of_letters(name);
    if (!bytes) return false;
    whole_character |= std::ranges::any_of(
        utf8::decode(*bytes), [](char32_t c) { return c >= 0x800 && unicode::is_letter(c); });
  }
  return whole_character;
}

Piece piece_of(std::string_view name, Scheme scheme, bool bytes_as_letters) {
  std::optional<std::string> text = byte_of_piece(name);
  if (!text) {
    // WordPiece's [UNK] stands for a whole word.
    if (is_special(name)) return {"", scheme == Scheme::kWordPiece};
    if (scheme == Scheme::kWordPiece) {
      if (name.starts_with("##") && name != "##") return {std::string(name.substr(2)), false};
      // Its tokenizer cuts marks off their words; they belong to the word before.
      const bool mark = name == "'" || std::string_view(",.?!;:").find(name) != name.npos;
      return {std::string(name), !mark};
    }
    if (scheme == Scheme::kByteLevel) text = bytes_shown_by(name);
    if (bytes_as_letters) text = bytes_of_letters(name);
  }
  std::u32string characters = utf8::decode(text ? *text : name);
  if (scheme == Scheme::kSentencePiece) std::ranges::replace(characters, U'▁', U' ');
  return {unicode::squeezed(utf8::encode(characters)),
          !characters.empty() && unicode::is_space(characters.front())};
}

uint32_t index_of(const TokenChoice& token, const std::vector<std::string>& names, const char* role,
                  size_t highest) {
  if (const auto* name = std::get_if<std::string>(&token)) {
    const auto found = std::ranges::find(names, *name);
    if (found == names.end())
      reject("the ", role, " ", in_quotes(*name), " is not among the tokens");
    return static_cast<uint32_t>(found - names.begin());
  }
  const int64_t index = std::get<int64_t>(token);
  if (index < 0 || static_cast<size_t>(index) > highest) {
    reject("the ", role, "'s index must be from 0 to ", highest, ", not ", index);
  }
  return static_cast<uint32_t>(index);
}

uint32_t find_blank(const std::vector<std::string>& names) {
  std::vector<uint32_t> found, stand_ins;
  for (uint32_t index = 0; index < names.size(); ++index) {
    if (!is_blank_name(names[index])) continue;
    (among(kBlanks, unicode::lower(names[index])) ? found : stand_ins).push_back(index);
  }
  if (found.empty()) {
    found = stand_ins;
    // fairseq's order, where the blank is <s>; after conversion it may be <pad>.
    if (!found.empty() && names[0] == "<s>") found.insert(found.begin(), 0);
    // SenseVoice, known by its tag for spoken form, uses <unk> as the blank.
    if (names[0] == "<unk>" && std::ranges::count(names, "<|woitn|>")) return 0;
  }
  if (found.size() > 1) {
    std::string choices;
    for (const uint32_t index : std::span(found).first(std::min<size_t>(found.size(), 10))) {
      choices +=
          concatenate(choices.empty() ? "" : ", ", index, " (", in_quotes(names[index]), ")");
    }
    reject("the blank could be any of the tokens ", choices, "; choose with `blank=`");
  }
  return found.empty() ? static_cast<uint32_t>(names.size()) : found.front();
}

// Among characters.
std::optional<std::string_view> find_separator(const Names& names) {
  Names found;
  for (const std::string_view name : kSeparators) {
    if (among(names, name)) found.push_back(name);
  }
  if (found.size() > 1) {
    reject("any of ", examples_of(found), " could part the words; choose with `separator=`");
  }
  if (!found.empty()) return found.front();
  if (const auto marked = std::ranges::find_if(names, marks_its_end); marked != names.end()) {
    reject("pieces such as ", in_quotes(*marked), " mark how a word ends, which is not supported; ",
           "pass separator=\"\" to have them written as they are");
  }
  return {};
}

}  // namespace

bool is_separator_name(std::string_view name) { return among(kSeparators, name); }

bool is_blank_name(std::string_view name) {
  const std::string lower = unicode::lower(name);
  return among(kBlanks, lower) || among(kStandInBlanks, lower);
}

Scheme find_scheme(const Names& names) {
  const auto count = [&](const Names& marks) {
    return std::ranges::count_if(names, [&](std::string_view name) {
      const std::string_view bare = name.substr(0, name.find_last_not_of('#') + 1);
      return std::ranges::any_of(marks, [&](auto mark) { return name.starts_with(mark); }) &&
             !bare.empty() && !among(marks, bare);
    });
  };
  const bool bare_mark = among(names, "Ġ") && std::ranges::none_of(names, is_separator_name);
  const std::array<ptrdiff_t, 4> by_scheme{0, count({"▁", " "}), count({"Ġ"}) + bare_mark,
                                           count({"##"})};
  return static_cast<Scheme>(std::ranges::max_element(by_scheme) - by_scheme.begin());
}

TokenSet::TokenSet(std::vector<std::string> listed, const TokenChoice& given_blank,
                   const TokenChoice& given_separator)
    : names(std::move(listed)) {
  if (names.empty() || size() > kMaxTokens) {
    reject("there must be from 1 to ", kMaxTokens, " tokens, not ", size());
  }
  blank = given_blank == TokenChoice() ? find_blank(names)
                                       : index_of(given_blank, names, "blank", size());
  blank_is_guess = blank == size() && given_blank == TokenChoice();
  if (blank == size()) names.push_back("<blank>");
  Names others(names.begin(), names.end());
  others.erase(others.begin() + blank);
  scheme = find_scheme(others);

  if (given_separator == TokenChoice()) {
    if (const auto name = scheme == Scheme::kCharacters ? find_separator(others) : std::nullopt) {
      separator = index_of(std::string(*name), names, "separator", 0);
    }
  } else if (given_separator != TokenChoice("")) {
    separator = index_of(given_separator, names, "separator", size() - 1);
    if (separator == blank) reject("token ", blank, " cannot be both the blank and the separator");
  }

  pieces.reserve(size());
  const bool bytes_as_letters = scheme == Scheme::kSentencePiece && shows_bytes_as_letters(others);
  for (const std::string& name : names) pieces.push_back(piece_of(name, scheme, bytes_as_letters));
  pieces[blank] = {"", false};
  if (separator) {
    pieces[*separator] = {"", true};
  } else if (const auto bare = std::ranges::find_if(pieces, &Piece::separates);
             bare != pieces.end()) {
    separator = static_cast<uint32_t>(bare - pieces.begin());
  }
  marks_words = std::ranges::any_of(pieces, &Piece::starts_word);
}

}  // namespace verbeam

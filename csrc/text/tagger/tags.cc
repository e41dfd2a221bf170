#include "text/tagger/tags.h"

#include <algorithm>
#include <numeric>

namespace verbeam::formatting {
namespace {

constexpr uint32_t kNowhere = UINT32_MAX;

bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (text.size() <= suffix.size() || !text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Gives crossed tokens the union of their words, so that spans never run backwards.
void share_crossed_spans(std::vector<WrittenToken>& tokens) {
  for (size_t i = 1; i < tokens.size(); ++i) {
    uint32_t first = tokens[i].first, last = tokens[i].last;
    size_t begin = i;
    for (; begin > 0 && tokens[begin - 1].last > first; --begin) {
      first = std::min(first, tokens[begin - 1].first);
      last = std::max(last, tokens[begin - 1].last);
    }
    for (; begin <= i; ++begin) tokens[begin].first = first, tokens[begin].last = last;
  }
}

// Hands each word that no token claims to a rewritten neighbour, the earlier one if possible.
void cover_gaps(std::vector<WrittenToken>& tokens, uint32_t word_count) {
  for (size_t i = 0; i < tokens.size();) {
    size_t next = i + 1;
    while (next < tokens.size() && tokens[next].first == tokens[i].first) ++next;
    const uint32_t first = i == 0 ? 0 : tokens[i - 1].last;
    const bool at_end = next == tokens.size();
    uint32_t last = at_end ? word_count : tokens[next].first;
    if (!at_end && tokens[i].kept && !tokens[next].kept) last = tokens[i].last;
    for (; i < next; ++i) tokens[i].first = first, tokens[i].last = last;
  }
}

}  // namespace

Tag Tag::parse(std::string_view label) {
  Tag tag;
  tag.keeps = label == "<SELF>" || label == "KEEP";
  if (tag.keeps || label == "<DELETE>" || label == "DELETE") return tag;
  if (label.starts_with("DELETE|")) label.remove_prefix(7);
  if (strip_suffix(label, "<<")) {
    tag.swap = Swap::kRunStart;
  } else if (strip_suffix(label, "<")) {
    tag.swap = Swap::kPrevious;
  } else if (strip_suffix(label, ">")) {
    tag.swap = Swap::kNext;
  }
  tag.fragment = label;
  return tag;
}

std::string Tag::name() const {
  if (keeps) return "<SELF>";
  if (deletes()) return "<DELETE>";
  constexpr const char* kSuffixes[] = {"", "<", ">", "<<"};
  return fragment + kSuffixes[static_cast<int>(swap)];
}

void swap_order(std::span<const TaggedWord> words, std::vector<uint32_t>& order) {
  order.resize(words.size());
  std::iota(order.begin(), order.end(), 0);
  size_t run_start = 0, previous = kNowhere;
  for (size_t i = 0; i < words.size(); ++i) {
    // A moved sign closes its amount, so that the next sign does not join it.
    if (i > 0 && (words[i - 1].semiotic_class != words[i].semiotic_class ||
                  words[i - 1].tag->swap == Swap::kRunStart)) {
      run_start = i;
    }
    const Tag& tag = *words[i].tag;
    if (tag.deletes()) continue;
    if (previous != kNowhere &&
        (tag.swap == Swap::kPrevious || words[previous].tag->swap == Swap::kNext)) {
      std::swap(order[previous], order[i]);
    }
    if (tag.swap == Swap::kRunStart) {
      std::rotate(order.begin() + run_start, order.begin() + i, order.begin() + i + 1);
    }
    previous = i;
  }
}

void render(std::span<const TaggedWord> words, std::span<const uint32_t> order,
            std::vector<WrittenToken>& tokens) {
  tokens.clear();
  // How readily the last token takes more text. A kept word joins fragments, but no other word.
  enum { kClosed, kAfterWord, kOpen, kAfterSign } edge = kClosed;
  const auto append = [&](std::string_view text, uint32_t source, bool joins, bool kept) {
    if (!joins) tokens.push_back({"", source, source + 1, kept});
    WrittenToken& token = tokens.back();
    token.text += text;
    token.first = std::min(token.first, source);
    token.last = std::max(token.last, source + 1);
    token.kept = kept && !joins;
  };
  for (uint32_t slot = 0; slot < order.size(); ++slot) {
    const uint32_t index = order[slot];
    const Tag& tag = *words[index].tag;
    if (tag.keeps) {
      append(words[index].text, index, edge >= kOpen, true);
      edge = kAfterWord;
      continue;
    }
    const bool moved = tag.swap == Swap::kRunStart && slot != index;
    for (const char& c : tag.fragment) {
      if (c == '_' || c == ' ') {
        if (edge != kAfterSign) edge = kClosed;
      } else {
        // A moved sign is timed where it stands, not where it was said.
        append({&c, 1}, moved ? slot : index, edge != kClosed, false);
        edge = kOpen;
      }
    }
    if (moved && edge == kOpen) edge = kAfterSign;
  }
  share_crossed_spans(tokens);
  cover_gaps(tokens, static_cast<uint32_t>(words.size()));
}

std::string join(std::span<const WrittenToken> tokens) {
  std::string text;
  for (const WrittenToken& token : tokens) {
    if (!text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

}  // namespace verbeam::formatting

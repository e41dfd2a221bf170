#include "text/format/tag_writer.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/interrupt.h"
#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::formatting {
namespace {

const Tag kKeep = Tag::parse("<SELF>");

// Whether the fragment's edge would join a kept word by a symbol, as "@" and "-19" do.
bool joins_word(const Tag& tag, bool before_it) {
  // A sign that moves to the start of its run leaves the next word behind.
  if (tag.keeps || tag.deletes() || (before_it && tag.swap == Swap::kRunStart)) return false;
  const char edge = before_it ? tag.fragment.back() : tag.fragment.front();
  return edge != '_' && !is_digit(edge) && !is_ascii_letter(edge) && is_ascii(edge);
}

// Takes the order that the GPU worked out for the best tags, if it stays within the span.
bool take_shifts(std::span<const PassageWord> words, std::vector<uint32_t>& order) {
  order.assign(words.size(), UINT32_MAX);
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t slot = i + words[i].decision->shift;
    if (slot >= order.size() || order[slot] != UINT32_MAX) return false;
    order[slot] = static_cast<uint32_t>(i);
  }
  return true;
}

// Gives a fragment's letters the case of its spoken word, or the one that the head chose.
void recase(std::string& fragment, const PassageWord& word, const Casing* casing) {
  const size_t begin = fragment.find_first_not_of('_'), end = fragment.find_last_not_of('_') + 1;
  if (begin == fragment.npos) return;
  const std::string body = fragment.substr(begin, end - begin);
  std::string spelled = body;
  if (word.has_capital) {
    if (body[0] == word.key[0] && (begin > 0 || word.key.size() == 1)) {
      spelled = letters::capital(body);
    }
  } else if (casing) {
    spelled = casing->spell(body, body, *word.style);
  }
  fragment.replace(begin, end - begin, spelled);
}

bool is_padded(const WrittenToken& token) {
  std::string_view front = token.text, back = token.text;
  return !token.kept &&
         (unicode::is_space(utf8::pop(front)) || unicode::is_space(utf8::pop_back(back)));
}

bool stays(const PassageWord& word) { return !word.decision || word.frozen || word.fixed(); }

}  // namespace

TagWriter::TagWriter(const Labels& labels) : classes_(labels.classes) {
  for (const std::string& label : labels.tags) tags_.push_back(Tag::parse(label));
  if (classes_.empty()) classes_ = {"PLAIN"};
  for (const std::string& name : classes_) {
    const auto shape =
        std::ranges::find_if(kShapes, [&](const auto& names) { return name == names.label; });
    const bool plain = name == "PLAIN" || name == "PUNCT";
    kinds_.push_back(plain ? "" : shape != std::end(kShapes) ? shape->kind : letters::lower(name));
  }
}

const Tag& TagWriter::best_tag(const PassageWord& word) const {
  return stays(word) ? kKeep : tags_[word.decision->tags[0]];
}

bool TagWriter::continues_span(const PassageWord& word, const PassageWord& next) const {
  if (break_between(word, next) >= HeardWord::kComma || stays(word) || stays(next)) return false;
  const Tag &tag = best_tag(word), &next_tag = best_tag(next);
  const int own = word.decision->classes[0];
  return word.gap == "-" || (!tag.keeps && !next_tag.keeps) ||
         (own == next.decision->classes[0] && !kinds_[own].empty()) || joins_word(tag, true) ||
         tag.swap == Swap::kNext || joins_word(next_tag, false) ||
         next_tag.swap == Swap::kPrevious || next_tag.swap == Swap::kRunStart;
}

Rewriting TagWriter::render_span(std::span<const PassageWord> words, const Casing* casing,
                                 std::span<ExplainedWord> columns) const {
  Rewriting rewriting{0, words.size(), {}, nullptr};
  std::vector<TaggedWord> tagged;
  for (const PassageWord& word : words) {
    const uint32_t own = word.decision->classes[0];
    tagged.push_back({word.text, &best_tag(word), own});
    if (!rewriting.kind && !kinds_[own].empty()) rewriting.kind = kinds_[own].c_str();
  }
  std::vector<uint32_t> order;
  if (!take_shifts(words, order)) swap_order(tagged, order);

  std::vector<Tag> cased(words.size());
  std::vector<TaggedWord> spelled = tagged;
  for (size_t i = 0; i < words.size(); ++i) {
    cased[i] = *tagged[i].tag;
    recase(cased[i].fragment, words[i], casing);
    spelled[i].tag = &cased[i];
  }
  render(spelled, order, rewriting.tokens);
  if (std::ranges::any_of(rewriting.tokens, is_padded)) rewriting.tokens.clear();
  if (!columns.empty() && !rewriting.tokens.empty()) explain(tagged, order, columns);
  for (WrittenToken& token : rewriting.tokens) {
    if (!token.kept || !casing) continue;
    const PassageWord& word =
        *std::ranges::find(words.subspan(token.first), token.text, &PassageWord::text);
    if (!word.has_capital) token.text = casing->spell(word.text, word.key, *word.style);
  }
  return rewriting;
}

std::vector<Rewriting> TagWriter::write(std::span<const PassageWord> words, const Casing* casing,
                                        std::span<ExplainedWord> columns) const {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (words[i].decision) columns[i].semiotic_class = classes_[words[i].decision->classes[0]];
  }
  std::vector<Rewriting> rewritings;
  InterruptPacer pacer;
  for (size_t first = 0, last; first < words.size(); first = last) {
    pacer.count();
    bool rewrites = !best_tag(words[first]).keeps;
    for (last = first + 1; last < words.size() && continues_span(words[last - 1], words[last]);) {
      rewrites |= !best_tag(words[last++]).keeps;
    }
    const size_t size = last - first;
    if (!rewrites || size > kLongestSpan) continue;
    Rewriting rewriting = render_span(words.subspan(first, size), casing,
                                      columns.empty() ? columns : columns.subspan(first, size));
    rewriting.first = first, rewriting.last = last;
    if (!rewriting.tokens.empty()) rewritings.push_back(std::move(rewriting));
  }
  return rewritings;
}

}  // namespace verbeam::formatting

#include "text/format/revision.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/unicode.h"
#include "base/utf8.h"

namespace verbeam::formatting {
namespace {

// Writes tokens, and joins their origins where it joins them.
class TokenWriter {
 public:
  explicit TokenWriter(size_t frozen) : frozen_(frozen) {}

  // Of the spaces around dropped tokens, the first stays, or else one that ends a line.
  void pass_space(std::string_view space) {
    if (!space_ || (ends_line(space) && !ends_line(*space_))) space_ = space;
  }

  void drop(const Origin& origin, std::string_view line_breaks) {
    breaks_ += line_breaks;
    opens_ |= origin.opens_sentence;
    if (!origins.empty()) origins.back().pause = std::max(origins.back().pause, origin.pause);
  }

  void write(std::string_view token, Origin origin, bool joins_previous, bool joins_next) {
    const bool joins =
        origins.size() > frozen_ && breaks_.empty() && (joins_previous || after_joiner_);
    opens_ |= std::exchange(origin.opens_sentence, false);
    if (!joins_previous) origin.opens_sentence = std::exchange(opens_, false);
    if (joins) {
      origin.first = origins.back().first;
      origin.boosted |= origins.back().boosted;
      origin.opens_sentence |= origins.back().opens_sentence;
      origins.back() = origin;
    } else {
      text += breaks_.empty() ? *space_ : breaks_;
      origins.push_back(origin);
    }
    if (!joins || !ends_line(*space_)) space_.reset();
    text += token;
    breaks_.clear();
    after_joiner_ = joins_next;
  }

  void finish(std::string_view space) { text += breaks_.empty() ? space : breaks_; }

  std::string text;
  std::vector<Origin> origins;

 private:
  static bool ends_line(std::string_view space) { return space.find('\n') != space.npos; }

  size_t frozen_;
  std::optional<std::string_view> space_;
  std::string breaks_;
  bool after_joiner_ = false, opens_ = false;
};

}  // namespace

Revision::Revision(const Formatter& formatter, Text& text)
    : formatter_(formatter),
      conventions_(*formatter.conventions),
      grammar_(formatter.language->grammar()),
      text_(text),
      passage_(text.text, text.origins, text.frozen, &grammar_),
      tokens_(unicode::words_in(text.text)),
      origins_(text.origins) {
  words_.resize(count_said(words_, text));
  changes_.resize(words_.size());
  is_settled_ = formatter.replacements ? formatter.replacements->covered(words_, &grammar_)
                                       : std::vector<bool>(words_.size());
  for (auto token = static_cast<uint32_t>(origins_.size()); token < tokens_.size(); ++token)
    origins_.push_back({token, token + 1});
  for (size_t at = 0; at < words_.size(); ++at) {
    const PassageWord& word = words_[at];
    if (word.frozen || (word.boosted && word.has_capital)) is_settled_[at] = true;
  }
}

std::string_view Revision::closers_of(const PassageWord& word) {
  std::string closers;
  for (std::string_view rest = word.trail; !rest.empty();) {
    if (const char32_t c = utf8::pop(rest); !is_mark(c)) utf8::append(closers, c);
  }
  return closers.empty() ? std::string_view() : passage_.keep(std::move(closers));
}

void Revision::remove_marks(PassageWord& word) {
  while (word.trail.size() > word.abbreviation) {
    std::string_view shorter = word.trail;
    if (!is_mark(utf8::pop_back(shorter))) break;
    word.trail = shorter;
  }
}

void Revision::hold_from(size_t word) {
  for (; text_.open_ended && word < words_.size(); ++word)
    origin_of(word).unbroken |= !words_[word].frozen;
}

void Revision::commit() {
  TokenWriter writer(text_.frozen);
  const char* passed = text_.text.data();
  std::string own;
  for (size_t token = 0, at = 0; token < tokens_.size(); ++token) {
    writer.pass_space({passed, tokens_[token].data()});
    passed = tokens_[token].data() + tokens_[token].size();
    if (at == words_.size() || words_[at].first_token != token) {
      const bool goes =
          at > 0 && changes_[at - 1].drops_gap && token + text_.padding < tokens_.size();
      goes ? writer.drop(origins_[token], {})
           : writer.write(tokens_[token], origins_[token], false, false);
      continue;
    }
    const PassageWord& word = words_[at];
    const Change& change = changes_[at++];
    if (change.dropped) {
      writer.drop(origins_[token], change.line_breaks);
    } else {
      own.assign(word.lead).append(word.text).append(word.trail);
      writer.write(own, origins_[token], change.joins_previous, change.joins_next);
    }
  }
  writer.finish(std::string_view(text_.text).substr(passed - text_.text.data()));
  text_.text = std::move(writer.text);
  text_.origins = std::move(writer.origins);
}

}  // namespace verbeam::formatting

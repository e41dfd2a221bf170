#include "text/format/phrase_index.h"

namespace verbeam::formatting {
namespace {

void append_key(std::string& phrase, std::string_view key) {
  if (!phrase.empty()) phrase += ' ';
  for (const char c : key) phrase += c == '-' ? ' ' : c;
}

}  // namespace

size_t PhraseIndex::add(std::span<const PassageWord> phrase, size_t number) {
  std::string whole;
  for (const PassageWord& word : phrase) append_key(whole, word.key);
  const auto entry = [&](std::string_view start) -> Entry& {
    const WordId id = starts_.add(start);
    entries_.resize(starts_.size());
    return entries_[id];
  };
  for (size_t end = 0; (end = whole.find(' ', end)) != whole.npos; ++end)
    entry(std::string_view(whole).substr(0, end)).goes_on = true;
  std::optional<size_t>& own = entry(whole).phrase;
  if (!own) own = number;
  return *own;
}

const PhraseIndex::Entry* PhraseIndex::find(std::string_view start) const {
  const WordId id = starts_.find(start);
  return id < entries_.size() ? &entries_[id] : nullptr;
}

PhraseIndex::Match PhraseIndex::longest_at(std::span<const PassageWord> words, size_t first) const {
  Match match;
  std::string start;
  for (size_t at = first; at < words.size(); ++at) {
    const PassageWord& word = words[at];
    append_key(start, word.key);
    const Entry* entry = find(start);
    if (entry && entry->phrase) {
      match = {at + 1, *entry->phrase, false, {}};
    } else if (word.key.ends_with("'s")) {
      const Entry* owner = find(std::string_view(start).substr(0, start.size() - 2));
      if (owner && owner->phrase)
        match = {at + 1, *owner->phrase, false, word.text.ends_with("’s") ? "’s" : "'s"};
    }
    if (!entry || !entry->goes_on) break;
    match.may_grow = at + 1 == words.size();
    if (!match.may_grow && !word.abbreviation &&
        break_between(word, words[at + 1]) > HeardWord::kHyphen)
      break;
  }
  return match;
}

}  // namespace verbeam::formatting

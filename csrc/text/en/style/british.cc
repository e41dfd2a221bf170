// British forms: 3 May 2010, 7:05pm, and telephone numbers in groups with spaces. They take the
// place of forms that are chosen already, so the locale has no say in a value.

#include "base/ascii.h"
#include "base/error.h"
#include "base/unicode.h"
#include "text/en/style/style.h"
#include "text/en/writing/rules.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

void regroup_telephone(std::string& text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '-'; });
  if (text.size() == 8 && text[0] != '+' && text[0] != '0') {
    text.insert(4, 1, ' ');
  } else if (text.size() == 10 && text.starts_with("01")) {
    text.insert(5, 1, ' ');
  } else {
    text = as_telephone(text);
    std::ranges::replace(text, '-', ' ');
  }
}

void restyle(Candidate& form, std::span<const HeardWord> words) {
  std::string& text = form.text;
  const bool dialled = form.shape == Shape::kDigits && text.size() == 11 && text[0] == '0' &&
                       form.kind == std::string_view("telephone");
  if (form.shape == Shape::kTelephone || dialled) {
    regroup_telephone(text);
  } else if (form.shape == Shape::kTime && (text.ends_with(" am") || text.ends_with(" pm"))) {
    text.erase(text.size() - 3, 1);
  } else if (form.shape == Shape::kDate && sense_of(words[form.first].key).has(kMonth)) {
    std::erase(text, ',');
    const std::vector<std::string_view> parts = unicode::words_in(text);
    text = concatenate(parts[1], ' ', parts[0], parts.size() > 2 ? " " : "",
                       parts.size() > 2 ? parts[2] : "");
  }
}

// Finds the dates that the grammar writes in parts: "May the 3rd", "3rd of May", "31st December".
class DateJoiner {
 public:
  DateJoiner(std::span<const Candidate> chosen, std::span<const HeardWord> words, size_t first,
             size_t last)
      : chosen_(chosen), speech_(words, first, last), first_(first) {}

  void add_dates(std::vector<Candidate>& dates) const {
    for (size_t at = 0; at < speech_.size(); ++at) {
      if (!dates.empty() && first_ + at < dates.back().last) continue;
      if (auto date = date_at(at)) dates.push_back(std::move(*date));
    }
  }

 private:
  // The chosen form that has the word, or null.
  const Candidate* form_over(size_t at) const {
    const auto found = std::ranges::upper_bound(chosen_, first_ + at, {}, &Candidate::last);
    return at < speech_.size() && found != chosen_.end() && found->first <= first_ + at ? &*found
                                                                                        : nullptr;
  }

  // An ordinal that is written on its own, or left in words.
  std::optional<Digits> day_at(size_t at) const {
    if (speech_.number(at - 1).is_number()) return {};
    for (const Digits& day : below_hundred_at(speech_, at)) {
      if (day.form != kOrdinal || value_of(day) > 31) continue;
      const Candidate* form = form_over(day.end - 1);
      if (form ? form->shape == Shape::kOrdinal && form->first == first_ + at : day.end == at + 1)
        return day;
    }
    return {};
  }

  const Candidate* year_at(size_t at) const {
    const Candidate* form = form_over(at);
    return form && form->shape == Shape::kDate && form->text.size() == 4 &&
                   std::ranges::all_of(form->text, is_digit)
               ? form
               : nullptr;
  }

  std::optional<Candidate> date_at(size_t at) const {
    const bool month_first = speech_.has(at, kMonth);
    const bool with_the = speech_.key(at + month_first) == "the";
    const auto day = day_at(at + month_first + with_the);
    if (!day) return {};
    const bool with_of = !month_first && speech_.key(day->end) == "of";
    const size_t month = month_first ? at : day->end + with_of;
    if (!speech_.has(month, kMonth) || form_over(month)) return {};
    const size_t end = std::max(month + 1, day->end);
    const Candidate* year = year_at(end);
    // "in June the second quarter ended", "the first may be late", "my first June here"
    const bool announced = speech_.is_any(at - 1, {"on", "by", "due", "until", "till", "from",
                                                   "since", "ended", "dated"}) ||
                           speech_.key(at - 1).ends_with("day");
    const bool ends = end == speech_.size() || speech_.has(end, kFunctionWord | kPronoun);
    const bool is_verb = speech_.is_any(end, {"be", "have", "not", "of"});
    const bool is_sure = month_first && (!speech_.is_any(month, {"may", "march"}) ||
                                         (!with_the && form_over(day->end - 1)));
    if (!year && !with_of && !(ends && !is_verb && (announced || is_sure))) return {};
    std::string text = concatenate(day->digits, ' ', unicode::capitalized(speech_.key(month)));
    if (year) (text += ' ') += year->text;
    return Candidate{static_cast<uint32_t>(first_ + at),
                     year ? year->last : static_cast<uint32_t>(first_ + end),
                     Shape::kDate,
                     0,
                     std::move(text),
                     names_of(Shape::kDate).kind};
  }

  std::span<const Candidate> chosen_;
  Speech speech_;
  size_t first_;
};

// "3 May" to "5th" is "3 to 5 May".
bool join_days(Candidate& date, const Candidate& next, std::span<const HeardWord> words) {
  if (next.shape != Shape::kOrdinal || next.first != date.last + 1 ||
      words[date.last].key != "to" || words[date.last - 1].after != HeardWord::kSpace ||
      date.shape != Shape::kDate || !sense_of(words[date.first].key).has(kMonth) ||
      is_digit(date.text.back())) {
    return false;
  }
  const int from = std::atoi(date.text.c_str()), to = std::atoi(next.text.c_str());
  if (to <= from || to > 31) return false;
  date.text.insert(date.text.find(' '), concatenate(" to ", to));
  date.last = next.last;
  return true;
}

// "the 3rd" and "4 May" is "3 and 4 May". The words before `first_free` stay out of it.
bool join_to_month(Candidate& day, const Candidate& date, std::span<const HeardWord> words,
                   size_t first_free) {
  if (day.shape != Shape::kOrdinal || date.shape != Shape::kDate || date.first != day.last + 1 ||
      !is_among(words[day.last].key, {"to", "and", "or"}) || date.text.find(' ') > 2 ||
      sense_of(words[date.first].key).has(kMonth) || day.text.size() > 4 ||
      words[day.last - 1].after != HeardWord::kSpace ||
      words[day.last].after != HeardWord::kSpace) {
    return false;
  }
  const int from = std::atoi(day.text.c_str());
  if (from >= std::atoi(date.text.c_str())) return false;
  const bool with_the = day.first > first_free && words[day.first - 1].key == "the" &&
                        words[day.first - 1].after == HeardWord::kSpace;
  day = {day.first - with_the,
         date.last,
         Shape::kDate,
         0,
         concatenate(from, ' ', words[day.last].key, ' ', date.text),
         date.kind};
  return true;
}

}  // namespace

void write_as_in_britain(std::vector<Candidate>& chosen, std::span<const HeardWord> words,
                         size_t first_free) {
  for (Candidate& form : chosen) restyle(form, words);
  std::vector<Candidate> dates;
  for_each_stretch(words, [&](size_t first, size_t last) {
    if (last > first_free)
      DateJoiner(chosen, words, std::max(first, first_free), last).add_dates(dates);
  });
  std::vector<Candidate> forms;
  auto date = dates.begin();
  for (Candidate& form : chosen) {
    while (date != dates.end() && date->first <= form.first) forms.push_back(std::move(*date++));
    if (forms.empty() || (forms.back().last <= form.first && !join_days(forms.back(), form, words)))
      forms.push_back(std::move(form));
  }
  std::move(date, dates.end(), std::back_inserter(forms));
  chosen.clear();
  for (Candidate& form : forms) {
    if (chosen.empty() || !join_to_month(chosen.back(), form, words, first_free))
      chosen.push_back(std::move(form));
  }
}

}  // namespace verbeam::formatting::en

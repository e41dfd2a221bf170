// Units, with their powers and rates.

#include "text/en/readings/rules/quantities.h"

namespace verbeam::text {
namespace {

constexpr uint32_t kAnyUnit = kUnit | kAttachedUnit | kPossibleUnit;

// One unit, perhaps squared or cubed: "km", "sq mi", "m²".
std::optional<Unit> simple_unit_at(const Scanner& text, int at, bool after_slash) {
  Reading power = silence();
  const bool prefixed = text[at].is("sq") || text[at].is("cu");
  if (prefixed) {
    power = text[at].is("sq") ? "square" : "cubic";
    at += 1 + text.attached(at + 1, ".");
  }
  const auto match = text.match(at, kAnyUnit);
  if (!match) return {};
  const std::string_view written = text.tokens().text(at, match.end);
  Unit unit{match.end, {}, {}, false};
  // The rows in this very case come first: "mW" is not "MW".
  bool known = false;
  for (const bool exact : {true, false}) {
    if (known && (!text.tokens().caseless() || written != text.tokens().folded(at, match.end)))
      break;
    for (const Entry& row : match.entries->rows) {
      if (!(row.role & kAnyUnit) || (row.written == written) != exact) continue;
      const bool fits = row.role == kUnit || prefixed || after_slash ||
                        (row.role == kAttachedUnit && (text[at].tight || text[at - 2].is("ft")));
      // Among small letters, "MS" or "SEC" is a name sooner than a unit.
      const bool initials = ((written.size() == 2 && written[0] != 'K') || row.value == "name") &&
                            text[at].upper && !text[at].tight && !text.tokens().caseless();
      if (!known) unit.usual = fits && (exact || (written.size() > 1 && !initials));
      known = true;
      unit.singular |= row.spoken;
      unit.plural |= row.plural;
    }
  }
  const Token& exponent = text[unit.end];
  const bool length = match.entry->value == "length";
  if (length && exponent.tight && !prefixed && text.ends_word(unit.end + 1)) {
    const bool square = exponent.is("2") || exponent.is("²");
    if (square || exponent.is("3") || exponent.is("³")) {
      power = square ? "square" : "cubic";
      unit.usual = true;
      ++unit.end;
    }
  }
  unit.names = unit.singular;
  unit.singular = power + unit.singular;
  unit.plural = power + unit.plural;
  return unit;
}

}  // namespace

std::optional<Unit> rate_at(const Scanner& text, int at) {
  if (!text[at].is("/")) return {};
  std::optional<Unit> unit = simple_unit_at(text, at + 1, true);
  if (!unit || !text.ends_word(unit->end)) return {};
  unit->singular = unit->plural =
      (say("per") | "a" | rare("an")) + (unit->singular | rare(unit->plural));
  return unit;
}

std::optional<Unit> unit_at(const Scanner& text, int at) {
  std::optional<Unit> unit = simple_unit_at(text, at, false);
  if (!unit) return rate_at(text, at);
  if (const std::optional<Unit> rate = rate_at(text, unit->end)) {
    return Unit{rate->end, unit->singular + rate->singular, unit->plural + rate->singular, true,
                unit->names};
  }
  return unit;
}

// "people per km²" and "calories/hr".
void read_rate(Scanner& text, int at) {
  const bool slash = text[at].is("/");
  if (!text.has(at + slash, kUnit) && !text[at + slash].is("sq")) return;
  if (slash ? !text[at - 1].word() : !text[at - 1].is("per")) return;
  const std::optional<Unit> unit = simple_unit_at(text, at + slash, false);
  if (!unit || !text.ends_word(unit->end)) return;
  const bool usual = unit->usual && !text[at + slash].upper &&
                     text.tokens().text(at + slash, unit->end).size() > 1 &&
                     (!slash || text[at - 1].folded.ends_with('s') || text[at - 1].is("people"));
  text.offer_if(usual, unit->end, Kind::kMeasure, (slash ? "per" : silence()) + unit->singular);
}

Reading unit_after_words(const Scanner& text, int at) {
  if (!text.has(at, kUnit) || text.tokens().caseless()) return {};
  if (!number_word(text[at - 1].folded).is_number()) return {};
  return simple_unit_at(text, at, false)->names;
}

}  // namespace verbeam::text

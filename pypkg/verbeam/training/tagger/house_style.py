"""The English that the tagger should write, where a reading has several right written forms."""

import re
from random import Random

from verbeam.normalization import Span, normalize, read_spans

_NUMERALS = {normalize(str(number)): number for number in [*range(2, 20), *range(20, 100, 10)]}
_NUMBER_WORD = "|".join(["one", "hundred", "thousand", "million", "billion", *_NUMERALS])
FROM_TEN = "|".join(word for word, number in _NUMERALS.items() if number >= 10)
_LONE_NUMBER = re.compile(rf"(\S+) ({'|'.join(_NUMERALS)})\b(?!-| (?:{_NUMBER_WORD}|and a)\b)")
_SMALL_NUMERAL = re.compile(r"(^|\b[a-z']+,? |^\w+ )([1-9](?:st|nd|rd|th)?)(?= ([a-z]+))")
_LABELS = re.compile(
    r"(number|version|page|slide|room|step|level|chapter|part|phase|tier|episode|series|figure) "
)
_AFTER_NUMERALS = ("million", "billion", "trillion", "cent", "cents", "to", "of")
_AMOUNT = r"(?<![\w$.,])(\d[\d,]*(?:\.\d+)?(?: [mb]illion| trillion)?)"
_REWRITES = [
    (re.compile(r"(?<=\d) per ?cent\b"), "%"),
    (re.compile(rf"\$?{_AMOUNT} dollars\b"), r"$\1"),
    (re.compile(rf"{_AMOUNT} euros\b"), r"€\1"),
    (re.compile(r"(?<=\d) ?([ap])\.?m\b(?:\.(?= [a-z]|,))?", re.IGNORECASE), r" \1m"),
    (re.compile(r"(?<=\d) square kilomet(?:er|re)s\b"), " km²"),
    (re.compile(r"(?<=\d) kilomet(?:er|re)s\b"), " km"),
    (re.compile(r"(?<=\d) met(?:er|re)s\b"), " m"),
    (re.compile(r"(?<=[\d /])([kc]?m)2\b"), r"\1²"),
    # Nobody can hear these signs, and the words are never wrong.
    (re.compile(r" & "), " and "),
    (re.compile(r"(?<!\S)# ?(?=\d)"), "number "),
    (re.compile(r"(?<=\d) 1/2\b"), "½"),
    (re.compile(r"(?<=\d) 1/4\b"), "¼"),
    (re.compile(r"(?<=\d) 3/4\b"), "¾"),
]
# Readings whose words would be lost, or whose order differs, if the written form replaced them.
_LOSSY = re.compile(
    r"\b(bucks?|quid|grand|past|after|to|till|before|morning|afternoon|evening|night|noon|midnight"
    r"|dozen|ampersand)\b|^(a )?half (a )?[^o]|and (a|one|three) quarters? ."
)
_CURRENCIES = {"$": "dollar|cent", "€": "euro", "£": "pound|pence", "¥": "yen"}
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b")


def restyled(sentence: str, conversational: bool) -> str:
    """Numerals from ten up in conversation, and from two up in encyclopaedic text."""

    def numeral(match: re.Match[str]) -> str:
        before, number = match[1], _NUMERALS[match[2]]
        wanted = number >= 10 or not conversational
        part_of_more = re.fullmatch(rf"{_NUMBER_WORD}|point", before.lower())
        return f"{before} {number}" if wanted and not part_of_more else match[0]

    def spelled(match: re.Match[str]) -> str:
        if _LABELS.match(match[1]) or match[3] in _AFTER_NUMERALS:
            return match[0]
        spans = read_spans(f"{match[2]} {match[3]}")
        return match[1] + spans[0].spoken if spans[0].kind in ("CARDINAL", "ORDINAL") else match[0]

    sentence = _LONE_NUMBER.sub(numeral, sentence)
    for pattern, replacement in _REWRITES:
        sentence = pattern.sub(replacement, sentence)
    return _SMALL_NUMERAL.sub(spelled, sentence) if conversational else sentence


def is_faithful(span: Span, conversational: bool) -> bool:
    """Whether the written form is what a listener would write on hearing this reading."""
    if span.kind in ("PLAIN", "PUNCT", "LETTERS"):
        return True
    if span.kind == "ELECTRONIC":
        return "point" not in span.spoken.split()
    if span.kind == "DATE" and (month := _MONTH.search(span.spoken)):
        written = span.written.lower()
        return month[1] in written and written.startswith(month[1]) == (month.start() == 0)
    if span.kind == "MONEY" and not re.search(_CURRENCIES.get(span.written[0], ""), span.spoken):
        return False
    if not conversational and ".5" in span.written and "half" in span.spoken:
        return False
    if "illion" in span.written and len(re.findall("illion|thousand", span.spoken)) > 1:
        return False
    return not _LOSSY.search(span.spoken)


def written_form(span: Span) -> str:
    """Initials lose their dots, which nobody says."""
    return span.written.replace(".", "") if span.kind == "LETTERS" else span.written


def spoken_form(span: Span, conversational: bool, chance: Random) -> str:
    """Encyclopaedic corpora say "o" for a zero among digits, and spell "a m" out."""
    spoken = span.spoken
    if span.kind != "PLAIN" and not conversational and chance.random() < 0.7:
        leading = span.kind in ("DIGIT", "TELEPHONE")
        spoken = re.sub(rf"{'' if leading else '(?<= )'}\b(zero|oh)\b", "o", spoken)
        if span.kind == "TIME":
            spoken = re.sub(r"\b([ap])m\b", r"\1 m", spoken)
    return spoken


def with_ands(spoken: str) -> str:
    """A number as the British say it: one hundred and five thousand and six."""
    small = "|".join(["one", *_NUMERALS])
    spoken = re.sub(rf"\bhundred (?=({small})\b)", "hundred and ", spoken)
    last_group = rf"(?=({small})\b(?!( ({small}))? (hundred|thousand|[mb]illion)))"
    return re.sub(rf"\b(thousand|[mb]illion) {last_group}", r"\1 and ", spoken)


def is_ordinary(word: str) -> bool:
    """Whether a word could stand beside any value without becoming part of it."""
    return not re.search(rf"\d|\b({_NUMBER_WORD})\b", word.lower())

"""Doses, telephone numbers, ranges and decimals as people say them, in sentences where the words
have one sensible meaning. Neither the words nor the verdicts use any of verbeam's code."""

import functools
import itertools
import random
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from num2words import num2words

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
SIGNS = {"dollars": "$", "euros": "€"}
SYMBOLS = {
    "milligram": ["mg"],
    "microgram": ["mcg", "µg", "μg"],
    "milliliter": ["ml"],
    "gram": ["g"],
    "kilogram": ["kg"],
    "kilometer": ["km"],
    "centimeter": ["cm"],
    "meter": ["m"],
    "liter": ["l"],
    "mile": ["mi"],
    "degree": ["°"],
    "percent": ["%"],
    "volt": ["v"],
    "second": ["s", "sec"],
    "minute": ["min"],
    "hour": ["h", "hr", "hrs"],
}
# A mark that parts sentences or clauses is no token, and a hyphen is one only before a figure.
TOKEN = re.compile(r"\.?\d+(?:[,.:/]\d+)*|[^\W\d]+|-(?= ?[$€.\d]|$)|[,.?](?=\S)|[^-,.?\s]")


class Case(NamedTuple):
    kind: str
    frame: str
    spoken: str
    judge: Callable[["Case", str], str]

    @property
    def sentence(self):
        return self.frame.format(self.spoken)

    def verdict(self, output):
        """One of "converted", "in_words" (wholly or in part, with every value kept), "changed"."""
        return "in_words" if _tokens(output) == _tokens(self.sentence) else self.judge(self, output)


class Figure(NamedTuple):
    """A number that counts as converted only in one of its `written` forms."""

    spoken: str
    written: list[str]


@functools.lru_cache(maxsize=4096)
def _tokens(text):
    return "".join(f"{token} " for token in TOKEN.findall(text.lower().replace("–", "-")))


def _fits(output, parts, words_too):
    rests = {_tokens(output)}
    for part in parts:
        forms = part.written + [part.spoken] * words_too if isinstance(part, Figure) else part
        forms = [_tokens(form) for form in forms]
        rests = {rest[len(form) :] for rest in rests for form in forms if rest.startswith(form)}
    return "" in rests


def _one_of(*layouts):
    """A layout is a row of parts, each a Figure or a list of the texts that may stand there."""

    def judge(case, output):
        before, after = case.frame.split("{}")
        for verdict in "converted", "in_words":
            rows = ([[before], *parts, [after]] for parts in layouts)
            if any(_fits(output, parts, verdict == "in_words") for parts in rows):
                return verdict
        return "changed"

    return judge


@functools.cache
def _british(number):
    return num2words(number).replace("-", " ").replace(",", "")


def _count(number, chance):
    words = _british(number)
    return words if chance.random() < 0.3 else words.replace(" and ", " ")


def _written(value):
    forms = [f"{value:,}", str(value)]
    for name, scale in SCALES.items():
        if scale <= value < 1000 * scale:
            forms.append(f"{(Decimal(value) / scale).normalize():f} {name}")
    return forms


def _figure(digits, chance):
    whole, _, places = str(digits).partition(".")
    if not places:
        return Figure(_count(int(whole), chance), _written(int(whole)))
    zero = chance.choice(["zero", "oh"])
    said = " ".join(zero if digit == "0" else _british(int(digit)) for digit in places)
    written = [f"{int(whole):,}.{places}", f"{whole}.{places}"] + [f".{places}"] * (whole == "0")
    return Figure(f"{_count(int(whole), chance)} point {said}", written)


def _unit(name):
    return [name, f"{name}s", name.removesuffix("s"), *SYMBOLS.get(name.removesuffix("s"), [])]


TABLET_STRENGTHS = [1, 2, 4, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 75, 80, 81, 100, 120, 125]
TABLET_STRENGTHS += [150, 160, 180, 200, 220, 225, 240, 250, 300, 325, 375, 400, 500, 600, 650]
TABLET_STRENGTHS += [750, 800, 875, 1000, "0.25", "0.5", "1.5", "2.5", "7.5", "12.5", "37.5"]
DOSES = [
    ("milligram", TABLET_STRENGTHS, ["tablet", "capsule", "pill", "dose", "caplet"]),
    ("milligram", TABLET_STRENGTHS, ["tablet", "capsule"]),
    ("microgram", [25, 50, 75, 88, 100, 112, 125, 200, 400], ["tablet", "puff", "dose"]),
    ("milliliter", [2, 5, 10, 15, 20, 30, 50, 100, "2.5"], ["dose", "vial", "syringe", "ampoule"]),
    ("gram", [1, 2, 3, 4, 5, 10, 15, 17], ["sachet", "packet", "dose"]),
]
DOSE_OPENINGS = [
    *("take", "please take", "she takes", "he took", "give him", "we gave her", "i was given"),
    *("the patient received", "you can have", "start with", "the nurse administered", "i need"),
    *("the label says to use", "my mother is on", "they prescribed", "do not exceed", "i missed"),
]
DOSE_ENDINGS = [
    *("", "", "at bedtime", "with food", "every morning", "twice a day", "as needed for pain"),
    *("before breakfast", "daily", "after the procedure", "last night", "and nothing else"),
]


def _dose(chance):
    unit, strengths, forms = chance.choice(DOSES)
    while True:
        count, strength = chance.choice([1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6]), chance.choice(strengths)
        # "two fifty milligram tablets" may well be tablets of 250 mg.
        if count == 1 or f"{count}{strength}" not in map(str, strengths):
            break
    figure, form = _figure(strength, chance), chance.choice(forms) + "s" * (count > 1)
    # "2 500 mg" is how much of the world writes 2,500 mg.
    counts = [_british(count)] + [str(count)] * (len(str(strength)) != 3 or "." in str(strength))
    frame = f"{chance.choice(DOSE_OPENINGS)} {{}} {form} {chance.choice(DOSE_ENDINGS)}".strip()
    return frame, f"{counts[0]} {figure.spoken} {unit}", _one_of([counts, figure, _unit(unit)])


TELEPHONE_FRAMES = [
    *("call {}", "my number is {}", "you can reach me at {}", "please ring {} after lunch"),
    *("her phone number is {}", "dial {} and ask for the manager", "call us on {} today"),
    *("the fax number is {}", "text me at {} when you land", "his mobile is {} i think"),
    *("give the office a call at {}", "for bookings phone {}", "the best number is {} thanks"),
]


def _digits(digits, chance, zero, repeats):
    words = []
    for digit, run in itertools.groupby(digits):
        name, size = zero if digit == "0" else _british(int(digit)), len(list(run))
        while size:
            taken = min(size, chance.choice([2, 3, 3])) if chance.random() < repeats else 1
            words += [["double"], ["triple"]][taken - 2] + [name] if taken > 1 else [name]
            size -= taken
    return " ".join(words)


def _random_digits(count, chance):
    digits = chance.choice("0123456789")
    while len(digits) < count:
        digits += digits[-1] if chance.random() < 0.15 else chance.choice("0123456789")
    return digits


def _american(chance, say):
    area, exchange = (chance.choice("23456789") + _random_digits(2, chance) for _ in range(2))
    line = _random_digits(4, chance)
    if chance.random() < 0.15:
        area = chance.choice(["800", "800", "900", "888", "877"])
    if chance.random() < 0.15:
        line = chance.choice([f"{chance.randint(11, 99)}00", f"{chance.randint(1, 9)}000"])
    groups = [*chance.choice([[], [area], [area], [area], ["1", area]]), exchange, line]
    words = [say(group) for group in groups]
    if len(groups) > 2 and area.endswith("00"):
        words[-3] = _british(int(area))
    elif len(groups) > 2 and area[1] != "0" != area[2] and chance.random() < 0.1:
        words[-3] = f"{_british(int(area[0]))} {_british(int(area[1:]))}"
    if line[0] != "0" and line.endswith("000"):
        words[-1] = _british(int(line))
    elif line[0] != "0" and line.endswith("00"):
        words[-1] = f"{_british(int(line[:2]))} hundred"
    elif line[0] != "0" and chance.random() < 0.3:
        words[-1] = f"{_british(int(line[:2]))} {'oh ' * (line[2] == '0')}{_british(int(line[2:]))}"
    return groups, words


def _british_number(chance, say):
    prefix, sizes = chance.choice(
        [("020", [4, 4]), ("0161", [3, 4]), ("0113", [3, 4]), ("0800", [3, 4]), ("01632", [3, 3])]
        + [(f"07{_random_digits(3, chance)}", [3, 3])] * 3
    )
    groups = [prefix, *(_random_digits(size, chance) for size in sizes)]
    words = [say(group) for group in groups]
    if prefix == "0800":
        words[0] = f"{say('0')} eight hundred"
    # British numbers are grouped in many ways, so a break may fall anywhere.
    return list("".join(groups)), words


def _telephone(chance):
    british = chance.random() < 0.4
    zero = chance.choice(["oh", "oh", "zero"] if british else ["oh", "zero"])
    repeats = chance.choice([0, 0.9, 0.9] if british else [0, 0, 0, 0.7])
    say = functools.partial(_digits, chance=chance, zero=zero, repeats=repeats)
    groups, words = (_british_number if british else _american)(chance, say)

    def judge(case, output):
        found = re.search(r"[(+]?\d(?:[-() ]*\d)*", output)
        if not found:
            return "changed"
        pieces = re.findall(r"\d+", found[0])
        breaks, allowed = ({*itertools.accumulate(row)} for row in (pieces, groups))
        rest = output.replace(found[0], case.spoken, 1)
        whole = "".join(pieces) == "".join(groups) and breaks <= allowed
        return "converted" if whole and _tokens(rest) == _tokens(case.sentence) else "changed"

    return chance.choice(TELEPHONE_FRAMES), " ".join(words), judge


RANGE_FRAMES = {
    "dollars": ["it costs {}", "we expect to spend {} next year", "the repairs will run {}"],
    "euros": ["they are asking {} for it", "the budget is {}", "revenue should be {} this year"],
    "people": ["we expect {}", "the storm displaced {} last winter", "it reaches {} a week"],
    "units": ["the plant ships {} a month", "we plan to sell {}"],
    "percent": ["margins should be {}", "prices rose {} last year", "it fails in {} of cases"],
    "milligrams": ["the usual dose is {}", "give {} as needed"],
    "kilometers": ["the range is {}", "we drove {} each day"],
    "miles": ["she runs {} a week", "the trail is {} long"],
    "degrees": ["keep it at {}", "tomorrow will be {} and sunny"],
    "minutes": ["bake it for {}", "the wait is {} right now"],
    "days": ["delivery takes {}", "allow {} for a refund"],
}


def _range(chance):
    unit = chance.choice([*RANGE_FRAMES, "dollars", "dollars", "people"])
    large = unit in ("dollars", "euros", "people", "units")
    scale = chance.choice(["", "thousand", "thousand", "million", "billion"]) if large else ""
    step = chance.choice([1, 1, 5, 10, 50, 100] if large or unit == "milligrams" else [1, 1, 5])
    low = chance.randint(2, 8 if step == 100 else 14)
    # The ends are close, so that a scale said once can only belong to both.
    low, high = low * step, min(low + chance.randint(1, low), 999 // step) * step
    factor = SCALES.get(scale, 1)
    shared = bool(scale) and chance.random() < 0.7
    if not scale and step == 100 and chance.random() < 0.5:
        high = chance.choice([1000, 1000, 1500, 2000])
        low = chance.choice([700, 800, 900])
    ends = [_figure(end * factor, chance) for end in (low, high)]
    bare = [_figure(end, chance) for end in (low, high)]
    if scale:
        ends = [
            end._replace(spoken=f"{count.spoken} {scale}")
            for end, count in zip(ends, bare, strict=True)
        ]
    opening, link = chance.choice(
        [("", "to"), ("", "to"), ("between", "and"), ("anywhere from", "to")]
    )
    spoken = f"{opening} {(bare if shared else ends)[0].spoken} {link} {ends[1].spoken} {unit}"

    links, names = [link, "-"], _unit(unit)
    pairs = [(ends[0], [ends[1]]), *[(bare[0], [bare[1], [scale]])] * shared]
    layouts = []
    for first, last in pairs:
        layouts.append([[opening], first, ["", *names], links, *last, names])
        if sign := SIGNS.get(unit):
            layouts.append([[opening], ["", sign], first, links, [sign], *last])
            layouts.append([[opening], [sign], first, links, *last])
    return chance.choice(RANGE_FRAMES[unit]), spoken.strip(), _one_of(*layouts)


DECIMAL_FRAMES = {
    "": [
        "the reading was {}",
        "multiply it by {}",
        "her average is {} this term",
        "i got {} again",
    ],
    "percent": ["inflation rose by {}", "the rate is {} for now", "sales fell {} in the spring"],
    "milligrams": ["give {}", "the dose was raised to {} daily"],
    "kilograms": ["the parcel weighs {}", "he lost {} over the summer"],
    "meters": ["the wall is {} long", "it measures {} across"],
    "liters": ["the tank holds {}", "add {} of water"],
    "seconds": ["she finished in {}", "the query took {} to run"],
    "degrees": ["the sensor shows {}", "it was {} outside"],
    "volts": ["the meter reads {}"],
    "million": ["the city has {} residents", "they sold {} copies"],
    "billion": ["the fund holds {} in assets"],
}


def _decimal(chance):
    unit = chance.choice([*DECIMAL_FRAMES, "", "percent"])
    whole = 0 if chance.random() < 0.25 else int(10 ** chance.uniform(0, 2 if unit else 4))
    places = _random_digits(chance.choice([1, 1, 1, 2, 2, 3, 4]), chance)
    if unit in SCALES:
        whole, places = max(whole, 1), places[:2].rstrip("0") or "5"
    figure = _figure(f"{whole}.{places}", chance)
    if whole == 0:
        zero = chance.choice(["zero ", "zero ", "nought ", ""])
        figure = figure._replace(spoken=zero + figure.spoken.removeprefix("zero "))
    negative = unit in ("", "degrees", "volts") and chance.random() < 0.15
    sign = chance.choice(["minus", "negative"]) if negative else ""
    layouts = [[[sign, "-", "−"] if negative else [""], figure, _unit(unit) if unit else [""]]]
    if unit in SCALES:
        layouts.append([_written(int(Decimal(f"{whole}.{places}") * SCALES[unit]))])
    spoken = f"{sign} {figure.spoken} {unit}".strip()
    return chance.choice(DECIMAL_FRAMES[unit]), spoken, _one_of(*layouts)


MAKERS = {"dose": _dose, "telephone": _telephone, "range": _range, "decimal": _decimal}


def spoken_values(count, seed=0):
    chance = random.Random(seed)
    return [Case(kind, *MAKERS[kind](chance)) for kind in chance.choices(list(MAKERS), k=count)]

"""Fresh written values in English: variations on a given one, and invented ones."""

import re
from collections.abc import Callable
from random import Random

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_COMMON_UNITS = "km km km² m m m² cm mm mi ft kg g lb mph km/h ha GB"
_OTHER_UNITS = (
    "mg oz ml nm µm m³ yd hp kW mW kV V Hz kHz MHz GHz KB MB TB Mbps Gbps ms rpm "
    "cc dB psi °C °F m/s"
)
_SITES = "gmail yahoo outlook example google github amazon wikipedia acme news shop mail"
_MONARCHS = (
    "Henry Louis Charles George Edward Richard William James Philip Frederick Alexander John Peter "
    "Elizabeth Catherine Ferdinand Pius Benedict Constantine Ramesses"
)
_NAMES = "john mary info support sales alex smith contact hello sam lee admin help docs about"


def _pick(chance: Random, words: str) -> str:
    return chance.choice(words.split())


def ordinal(number: int) -> str:
    teen = number % 100 in (11, 12, 13)
    return f"{number}{'th' if teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _digits(chance: Random, size: int) -> str:
    return "".join(chance.choices("0123456789", k=size))


def _whole(chance: Random, most_digits: int) -> int:
    """Even over magnitudes. Zeros are frequent, since unspoken zeros are the hard part."""
    size, zeros = chance.randint(1, most_digits), chance.choice([0, 0, 0.2, 0.6])
    rest = ["0" if chance.random() < zeros else digit for digit in _digits(chance, size - 1)]
    return int(str(chance.randint(1, 9)) + "".join(rest))


def _year(chance: Random) -> int:
    return chance.randint(*chance.choice([(1990, 2035), (1990, 2035), (1800, 2099), (1100, 1999)]))


def _decimal(chance: Random) -> str:
    whole = 0 if chance.random() < 0.12 else _whole(chance, chance.choice([2, 3, 3, 7]))
    return f"{whole:,}.{_digits(chance, chance.choice([1, 1, 2, 2, 2, 3, 4]))}"


def _cardinal(chance: Random) -> str:
    number = 9 + _whole(chance, 2) if chance.random() < 0.1 else _whole(chance, 10)
    if number < 100:
        number = 99 + _whole(chance, 12 if chance.random() < 0.3 else 6)
    return f"{'-' * (chance.random() < 0.03)}{number:,}"


def _quantity(chance: Random) -> str:
    return _decimal(chance) if chance.random() < 0.4 else f"{_whole(chance, 4):,}"


def _scaled(chance: Random) -> str:
    number = f"{_whole(chance, 3)}{chance.choice(['', '.' + str(chance.randint(1, 99))])}"
    return f"{number} {_pick(chance, 'million million billion billion trillion')}"


def _money(chance: Random) -> str:
    sign, form = _pick(chance, "$ $ $ $ $ $ € € £ £ ¥ ₹"), chance.random()
    if form < 0.15:
        return sign + _scaled(chance)
    cents = f".{chance.randint(1, 99):02}" if form < 0.6 and sign in "$€£" else ""
    return f"{sign}{_whole(chance, chance.choice([4, 7, 10])):,}{cents}"


def _measure(chance: Random) -> str:
    form = chance.random()
    if form < 0.25:
        return f"{_quantity(chance)}%"
    if form < 0.33:
        return _quantity(chance) + chance.choice([" sq mi", "/km²", "/sq mi", " sq ft"])
    return f"{_quantity(chance)} {_pick(chance, _COMMON_UNITS if form < 0.7 else _OTHER_UNITS)}"


def _date(chance: Random) -> str:
    month, day, year = _pick(chance, _MONTHS), chance.randint(1, 31), _year(chance)
    forms = [f"{month} {day}, {year}"] * 4 + [f"{month} {day}", f"{day} {month} {year}"] * 2
    forms += [f"{month} {year}", f"{year}", f"{_pick(chance, _WEEKDAYS)}, {month} {day}"]
    return f"{year // 10}0s" if chance.random() < 0.03 else chance.choice(forms)


def _time(chance: Random) -> str:
    hour, minutes = chance.randint(1, 12), f"{chance.randint(1, 59):02}"
    half, form = _pick(chance, "am pm"), chance.random()
    if form < 0.5:
        return f"{hour}:{minutes} {half}"
    if form < 0.6:
        return f"{hour} {half}"
    if form < 0.65:
        return f"{chance.randint(1, 11)} to {hour} {half}"
    if form < 0.72:
        zone = _pick(chance, "UTC GMT EST PST CET ET BST")
        return f"{chance.randint(0, 23)}:{minutes} {zone}"
    if form < 0.78:
        return f"{chance.randint(0, 23)}:{minutes}:{chance.randint(1, 59):02}"
    return f"{hour}:{minutes}"


def _fraction(chance: Random) -> str:
    if chance.random() < 0.15:
        return f"{_whole(chance, 2)}{chance.choice(['½', '½', '¼', '¾', ' 1/3', ' 2/3', ' 5/8'])}"
    most = chance.choice([1, 2, 2, 4])
    return f"{_whole(chance, most)}/{1 + _whole(chance, chance.choice([most, 2, 4]))}"


def _telephone(chance: Random) -> str:
    number = f"{chance.randint(201, 989)}-{_digits(chance, 3)}-{_digits(chance, 4)}"
    return f"1-800{number[3:]}" if chance.random() < 0.1 else number


def _address(chance: Random) -> str:
    site = f"{_pick(chance, _SITES)}.{_pick(chance, 'com com com org net io edu gov co.uk')}"
    name = ".".join(chance.sample(_NAMES.split(), chance.randint(1, 2)))
    return chance.choice(
        [f"{name}@{site}", f"{name}@{site}", f"www.{site}", f"{site}/{name}", site]
    )


def _code(chance: Random) -> str:
    return f"{_pick(chance, 'A A B B C C D E F M M S T V X')}{_whole(chance, 4)}"


def _plural(chance: Random) -> str:
    """As in "747s" and "1999's"."""
    if chance.random() < 0.5:
        return f"{_year(chance)}'s"
    return f"{chance.randint(21, chance.choice([99, 999]))}s"


def _monarch(chance: Random) -> str:
    numeral = _pick(chance, "I II II III III IV V VI VII VIII IX X XI XII XIII XIV XV XVI")
    return f"{_pick(chance, _MONARCHS)} {numeral}"


def _series(chance: Random) -> str:
    """Values with no word between them, where the model has to hear one end and the next start."""
    makers: list[Callable[[], str]] = [
        lambda: f"{chance.randint(10, 99)}",
        lambda: f"{chance.randint(100, 999)}",
        lambda: f"{_whole(chance, 5) + 99:,}",
        lambda: f"{_year(chance)}",
        lambda: f"{_year(chance)}",
        lambda: f"${_whole(chance, 3)}",
        lambda: f"{_whole(chance, 2)}%",
    ]
    make = chance.choice(makers)
    series = ", ".join(make() for _ in range(chance.randint(2, 3)))
    return f"{series} {_pick(chance, 'and and or')} {make()}" if chance.random() < 0.6 else series


# By class: its share of the invented values, how to make one, and words that may lead up to it.
_INVENTORS: dict[str, tuple[int, Callable[[Random], str], str]] = {
    "CARDINAL": (20, _cardinal, "about|of|were|is|counted|total is|number is|had|sold"),
    "MONEY": (20, _money, "paid|costs|for|of|was|is|owe|price is|total is|spent"),
    "DECIMAL": (7, lambda c: _scaled(c) if c.random() < 0.2 else _decimal(c), "of|is|was|to|by"),
    "MEASURE": (10, _measure, "of|is|about|by|was|at|to"),
    "DATE": (10, _date, "on|on|on|since|until|by|from|is|was"),
    "TIME": (8, _time, "at|at|at|by|until|around|it is|from|for"),
    "ORDINAL": (5, lambda c: ordinal(9 + _whole(c, c.choice([2, 2, 4]))), "the|the|her|came"),
    "FRACTION": (5, _fraction, "of|is|about|by|was"),
    "DIGIT": (9, lambda c: _digits(c, c.randint(3, c.choice([8, 16]))), "code is|number is|is|pin"),
    "TELEPHONE": (2, _telephone, "call|call me at|phone number is|dial"),
    "ELECTRONIC": (2, _address, "to|at|is|visit|email|on"),
    "ADDRESS": (1, _code, "the|on|to"),
    "PLURAL": (1, _plural, "the|in|of|some|with"),
    "MONARCH": (1, _monarch, "of|under|by|and|King|to"),
    "SERIES": (4, _series, "in|of|were|are|for|like|pages"),
    "ROOM": (1, lambda c: str(c.randint(101, 999)), "room|to room|flight|page|suite|route|gate"),
}


def invented(chance: Random, kind: str | None = None) -> tuple[str, str, str]:
    """A class (this one, if it is known), a value of it, and words that might come before it."""
    if kind not in _INVENTORS:
        [kind] = chance.choices(list(_INVENTORS), [share for share, _, _ in _INVENTORS.values()])
    _, invent, leads = _INVENTORS[kind]
    return kind, invent(chance), chance.choice(leads.split("|"))


def varied(kind: str, written: str, chance: Random) -> str:
    """Another value of the same shape."""

    def digit(match: re.Match[str]) -> str:
        keep = match[0] == "0" and chance.random() < 0.85
        return "0" if keep else str(chance.randint(1, 9))

    def date_part(match: re.Match[str]) -> str:
        if len(match[1]) == 4:
            return str(
                int(match[1]) + chance.randint(-9, 9) if chance.random() < 0.7 else _year(chance)
            )
        day = chance.randint(1, 31)
        return ordinal(day) if match[2] else str(day)

    if kind == "DATE":
        has_day = any(month[:3] in written for month in _MONTHS.split())
        return re.sub(rf"\b(\d{{4}}{r'|[0-9]{1,2}' * has_day})(st|nd|rd|th)?\b", date_part, written)
    if kind == "TIME":
        return re.sub(r"(?<=:)(?!00)\d\d", lambda _: f"{chance.randint(1, 59):02}", written)
    if kind == "ORDINAL":
        return re.sub(r"^\d\d(st|nd|rd|th)$", lambda _: ordinal(chance.randint(10, 99)), written)
    # The words around a small number often depend on it.
    if re.fullmatch(r"\D*(\d|1\d|100)\D*", written):
        return written
    return re.sub(r"(?<![^\W\d])\d", digit, written)

"""Values spelled out by num2words, and a reader of the results that knows nothing of verbeam."""

import calendar
import random
import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from num2words import num2words

SCALES = {"": 1, "thousand": 10**3, "million": 10**6, "billion": 10**9}
NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?(?: (thousand|million|billion))?"


class Case(NamedTuple):
    kind: str
    before: str
    spoken: str
    after: str
    has_value: Callable[[str], bool]

    @property
    def sentence(self):
        return f"{self.before} {self.spoken} {self.after}".strip()

    def verdict(self, output):
        """Anything but the value in digits or the untouched words counts as "changed"."""
        middle = rf"{self.before}[,.?]? (.*?)[,.?]? ?{self.after.replace(' ', '[,.?]? ')}[.?]?"
        found = re.fullmatch(middle.replace(" ", "[,.?]? ", self.before.count(" ")), output.lower())
        if found and self.has_value(found[1]):
            return "converted"
        letters = (re.sub(r"[\W_]", "", text.lower()) for text in (output, self.sentence))
        return "in_words" if next(letters) == next(letters) else "changed"


def _value(whole, fraction, scale):
    return Decimal(whole.replace(",", "") + (fraction or "")) * SCALES[scale or ""]


def _amount(chance):
    value = int(10 ** chance.uniform(1, 9))
    if chance.random() < 0.3:
        value = round(value, min(chance.randint(1, 3) - len(str(value)), 0))
    elif value < 10**4 and chance.random() < 0.4:
        value += Decimal(chance.randint(1, 99)) / 100

    def has_value(text):
        found = re.fullmatch(NUMBER, text)
        return bool(found) and _value(*found.groups()) == value

    frames = [("the total was", ""), ("we counted", "units"), ("it rose to", "last year")]
    return chance.choice(frames), num2words(value), has_value


def _money(chance):
    whole, cents = int(10 ** chance.uniform(0.4, 8)), chance.choice([0, chance.randint(1, 99)])
    name, sign = chance.choice([("dollars", "$"), ("dollars", "$"), ("euros", "€")])
    spoken = f"{num2words(whole)} {name}"
    if cents:
        spoken += f"{chance.choice([' and', ''])} {num2words(cents)} cent{'s' * (cents > 1)}"

    def has_value(text):
        pattern = rf"([{sign}])?{NUMBER}( {name})?(?:,?(?: and)? (\d\d?) cents?)?"
        found = re.fullmatch(pattern, text)
        if not found or bool(found[1]) == bool(found[5]):
            return False
        return 100 * _value(*found.groups()[1:4]) + int(found[6] or 0) == 100 * whole + cents

    frames = [("it cost", ""), ("we paid", "for it"), ("the price is", "today")]
    return chance.choice(frames), spoken, has_value


def _date(chance):
    month = calendar.month_name[chance.randint(1, 12)].lower()
    day, year = chance.randint(1, 28), chance.randint(1800, 2049)
    parts = month, num2words(day, to="ordinal"), num2words(year, to="year")
    spoken = chance.choice(["{0} {1} {2}", "the {1} of {0} {2}"]).format(*parts)
    nth = f"0?{day}(?:st|nd|rd|th)?"
    pattern = rf"(?:{month},? {nth}|(?:the )?{nth},?(?: of)? {month}),? {year}"
    frames = [("it happened on", ""), ("she was born on", "in town"), ("we met on", "at home")]
    return chance.choice(frames), spoken, lambda text: bool(re.fullmatch(pattern, text))


def _time(chance):
    hour, minute, half = chance.randint(1, 12), chance.randint(0, 59), chance.choice("ap")
    minutes = f" {'oh ' * (minute < 10)}{num2words(minute)}" if minute else ""
    spoken = f"{num2words(hour)}{minutes} {half}{chance.choice(['', ' '])}m"
    pattern = rf"0?{hour}(?:[:.]{minute:02}){'' if minute else '?'} ?{half}\.? ?m\.?"
    frames = [("the train leaves at", ""), ("wake me at", "tomorrow"), ("we meet at", "today")]
    return chance.choice(frames), spoken, lambda text: bool(re.fullmatch(pattern, text))


def _digit_string(chance):
    digits = "".join(chance.choices("0123456789", k=chance.randint(3, 12)))
    frames = [("my account number is", ""), ("the code is", "thank you"), ("call", "now")]

    def has_value(text):
        return re.sub(r"[-() ]", "", text) == digits

    return chance.choice(frames), " ".join(num2words(int(d)) for d in digits), has_value


MAKERS = {"amount": _amount, "money": _money, "date": _date, "time": _time, "digits": _digit_string}


def spelled_values(count, seed=0):
    """Half keep num2words' hyphens and commas; the rest are bare words, as a recogniser gives."""
    chance = random.Random(seed)
    cases = []
    for kind in chance.choices(list(MAKERS), k=count):
        (before, after), spoken, has_value = MAKERS[kind](chance)
        if chance.random() < 0.5:
            spoken = spoken.replace("-", " ").replace(",", "")
        cases.append(Case(kind, before, spoken, after, has_value))
    return cases

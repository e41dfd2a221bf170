"""The units of a written form, the orders they may be said in, and the tags that cuts give."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SELF, DELETE = "<SELF>", "<DELETE>"

# A mark before a space stays with what it follows: "3," in "may 3, 2005".
_UNIT = re.compile(r"( ?)([^\W\d_²³½¼¾]+|\S)([,.:;](?= ))?")
# How much less likely than the written order a swap is taken to be. Many languages say a
# number's last two digits in reverse.
_SWAP_PRIOR, _DIGIT_SWAP_PRIOR = 0.01, 0.3


class Unit(NamedTuple):
    text: str
    opens_token: bool
    closes_token: bool
    # "<<" or ">" on a unit that is said out of place; "=" on the partner of a ">".
    move: str = ""


class Order(NamedTuple):
    """A written form's units, in an order in which they might be said."""

    units: list[Unit]
    prior: float


def units_of(written: str, words: Sequence[str]) -> list[Unit]:
    """Runs of letters, single digits and single symbols."""
    parts: list[tuple[str, bool]] = []
    for space, text, mark in _UNIT.findall(written):
        pieces = _spelled(text, words) if len(text) > 1 and text not in words else [text]
        pieces[-1] += mark
        parts += [(piece, at == 0 and bool(space or not parts)) for at, piece in enumerate(pieces)]
    closes = [opens for _, opens in parts[1:]] + [True]
    return [Unit(text, opens, end) for (text, opens), end in zip(parts, closes, strict=True)]


def _spelled(letters: str, words: Sequence[str]) -> list[str]:
    """The run cut into the consecutive spoken words that spell it, if there are any."""
    for first in range(len(words)):
        pieces: list[str] = []
        rest = letters
        for word in words[first:]:
            # The last word may go on past the run, as "i's" does in "FBI's".
            piece = word if rest.startswith(word) else rest if word[0] == rest[0] and pieces else ""
            if not piece:
                break
            pieces.append(piece)
            rest = rest[len(piece) :]
            if not rest:
                return pieces
    return [letters]


def orders(units: list[Unit]) -> Iterator[Order]:
    yield Order(units, 1)
    digits = [unit.text[0].isdigit() for unit in units]
    lead = digits.index(True) if any(digits) else 0
    if 0 < lead <= 3:
        # A currency sign, which is said after its amount or after the amount's whole part.
        sign = Unit(
            "".join(unit.text for unit in units[:lead]), True, units[lead].opens_token, "<<"
        )
        rest = [units[lead]._replace(opens_token=True), *units[lead + 1 :]]
        if not any(unit.closes_token for unit in units[: lead - 1]):
            symbols = [at for at, unit in enumerate(rest) if not unit.text[0].isalnum()]
            for at in {*symbols[-1:], len(rest)}:
                yield Order([*rest[:at], sign, *rest[at:]], 1)
    if len(units) > 1 and units[-1].text != units[-2].text:
        swapped = [units[-1]._replace(move=">"), units[-2]._replace(move="=")]
        yield Order([*units[:-2], *swapped], _DIGIT_SWAP_PRIOR if all(digits[-2:]) else _SWAP_PRIOR)


def tags_of(words: Sequence[str], units: Sequence[Unit], ends: Sequence[int]) -> list[str]:
    """One tag a word, where word i stands for the units from `ends[i - 1]` to `ends[i]`."""
    tags: list[str] = []
    after_self = False
    for word, start, end in zip(words, [0, *ends], ends, strict=False):
        own = units[start:end]
        if not own:
            tags.append(DELETE)
            continue
        first, last = own[0], own[-1]
        text = "".join("_" * unit.opens_token + unit.text for unit in own)
        # Whole words may be joined to fragments, which makes addresses possible, but never to
        # each other. Letters are joined as fragments, so that all letters are treated alike.
        stands_alone = first.opens_token and last.closes_token
        joinable = len(word) > 1 and (first.opens_token or not after_self)
        after_self = text.lstrip("_") == word and not first.move and (stands_alone or joinable)
        tags.append(SELF if after_self else text + "_" * last.closes_token + first.move.strip("="))
    return tags

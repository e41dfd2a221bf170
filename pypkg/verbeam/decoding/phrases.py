"""Boost lists, as callers pass them and as files hold them."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import NamedTuple

from verbeam import _core
from verbeam.files import BYTE_ORDER_MARK, StrPath, plain_suffix, read_lines

_QUOTED = re.compile(r'"[^"]*"')
# Where the decimal mark is a comma, spreadsheets part cells with semicolons. Prose has them too.
_DELIMITERS = {"\t": re.compile("\t"), ";": re.compile(r";(?! +[^\W\d])"), ",": re.compile(",")}
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d\d?")


class Phrase(NamedTuple):
    """`text` is what comes out, and `spoken` what the tokens spell, where that differs."""

    text: str
    weight: float = 1.0
    spoken: str | None = None


PhraseSource = StrPath | Phrase | Mapping[str, float] | Iterable[str | Phrase]


def is_phrase(item: object) -> bool:
    """Tells a phrase, or a phrase with its weight, from a list of phrases."""
    if isinstance(item, str):
        return True
    return isinstance(item, tuple | list) and len(item) > 1 and isinstance(item[1], Real)


def list_phrases(source: PhraseSource) -> list[Phrase]:
    if isinstance(source, str | os.PathLike):
        return _read(source)
    if isinstance(source, Phrase):
        source = [source]
    phrases = []
    for item in source.items() if isinstance(source, Mapping) else source:
        try:
            if isinstance(item, Mapping):  # which would unpack to its keys
                raise TypeError
            phrase = Phrase(item) if isinstance(item, str) else Phrase(*item)
            if not (isinstance(phrase.text, str) and isinstance(phrase.spoken, str | None)):
                raise TypeError
            phrases.append(Phrase(phrase.text, float(phrase.weight), phrase.spoken))
        except (TypeError, ValueError):
            raise TypeError(f"expected a phrase, or a phrase with a weight, not {item!r}") from None
    return phrases


def _read(path: StrPath) -> list[Phrase]:
    if isinstance(path, str) and path != "-" and not os.path.lexists(path):
        raise FileNotFoundError(f"there is no boost file {path!r}; put a single phrase in a list")
    lines = _csv_as_tabbed(path) if plain_suffix(path) == ".csv" else read_lines(path)
    return _core.parse_phrases(os.fsencode(path), "\n".join(lines), Phrase)


def _csv_as_tabbed(path: StrPath) -> Iterator[str]:
    """A line for each line, so that the core judges the cells and names the right one."""
    text = "\n".join(read_lines(path)).replace(BYTE_ORDER_MARK, "\n")
    lines, bare = text.split("\n"), _QUOTED.sub("", text).split("\n")
    delimiter = max(
        _DELIMITERS, key=lambda mark: sum(map(bool, map(_DELIMITERS[mark].search, bare)))
    )
    # Excel's way to name the delimiter.
    if named := re.fullmatch("sep=(.)", lines[0]):
        delimiter, lines[0] = named[1], ""
    source = ("\n" if line.lstrip().startswith("# ") else f"{line}\n" for line in lines)
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in reader:
            yield _tabbed([" ".join(cell.split()) for cell in row], '"' in lines[done])
            yield from [""] * (reader.line_num - done - 1)
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(f"{path}, line {done + 1}: not CSV ({error})") from None


def _tabbed(cells: list[str], has_quotes: bool) -> str:
    if not any(cells):
        return ""
    text, weight, *rest = *cells, ""
    if len(cells) == 1 and not has_quotes:
        # Its cells may be parted in another way, which the core will refuse.
        return text
    if _DECIMAL_COMMA.fullmatch(weight):
        weight = weight.replace(",", ".")
    return "\t".join([text, weight or "1", *rest])

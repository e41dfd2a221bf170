"""Words and phrases that count as the same when a text is scored."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rapidfuzz.distance import Opcodes

from verbeam.files import StrPath, read_lines
from verbeam.normalization import english_equivalents

# "en", a file, or any number of those and of groups such as ("health care", "healthcare").
EquivalentsSource = StrPath | Iterable[StrPath | Sequence[str]]
# A count of the reference's words, and one of the hypothesis's.
Place = tuple[int, int]

LONGEST_FORM = 12
# A piece of an alignment is searched cell by cell. One this long is cut at any equal word, and at
# twice the length anywhere.
_LONG_PIECE = 40

_GROUP = re.compile(r'(?:"[^"]*"|[^;])+')
_FORM = re.compile(r'(?:"[^"]*"|\d,(?=\d{3}\b)|[^,;])+')


class Equivalents:
    """`read_aloud` gives a form's words as they stand in the texts that are compared."""

    def __init__(self, source: EquivalentsSource, read_aloud: Callable[[str], str]) -> None:
        sources = [source] if isinstance(source, str | os.PathLike) else list(source)
        english = "en" in sources
        self._key: Callable[[str], str] = english_equivalents.respelled if english else str
        # A form may be in several groups, which stay apart: "he's" is "he is" and "he has".
        self._groups: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of the forms, by their first word
        groups = (group for each in sources for group in _groups_in(each, read_aloud))
        for number, group in enumerate(groups):
            for form in group:
                keys = tuple(map(self._key, form.split()))
                self._groups[keys].add(number)
                self._lengths[keys[0]].add(len(keys))
        self._margin = max([2, *(len(form) - 1 for form in self._groups)])

    def reworded(self, said: list[str], heard: list[str], alignment: Opcodes) -> list[str]:
        """`heard`, with the words of `said` wherever an equivalent of them saves an error."""
        words: list[str] = []
        row = column = 0
        for next_row, next_column in (*self._cuts(alignment), (len(said), len(heard))):
            words += self._closest(said[row:next_row], heard[column:next_column])
            row, column = next_row, next_column
        return words

    def _cuts(self, alignment: Opcodes) -> Iterator[Place]:
        """Places on the alignment that lie too far from its errors for a form to span them."""
        last = 0
        for tag, row, row_end, column, column_end in alignment.as_list():
            size = max(row_end - row, column_end - column)
            if tag == "equal" and size >= 2 * self._margin:
                yield row + self._margin, column + self._margin
                yield row_end - self._margin, column_end - self._margin
                last = row_end + column_end - 2 * self._margin
                continue
            for step in range(size):
                place = min(row + step, row_end), min(column + step, column_end)
                if (sum(place) - last) // 2 > _LONG_PIECE * (1 if tag == "equal" else 2):
                    yield place
                    last = sum(place)

    def _forms(self, words: list[str]) -> dict[int | str, list[tuple[int, int]]]:
        """The stretches that hold a form of each group, and the places of each spelling."""
        keys = tuple(map(self._key, words))
        found = defaultdict[int | str, list[tuple[int, int]]](list)
        for start, key in enumerate(keys):
            found[key].append((start, start + 1))
            for length in self._lengths.get(key, ()):
                if start + length <= len(keys):
                    for group in self._groups.get(keys[start : start + length], ()):
                        found[group].append((start, start + length))
        return found

    def _closest(self, said: list[str], heard: list[str]) -> list[str]:
        if said == heard:
            return heard
        # For the ends of each pair of equivalent stretches, their starts.
        starts = defaultdict(list)
        heard_forms = self._forms(heard)
        for name, stretches in self._forms(said).items():
            for column, column_end in heard_forms.get(name, ()):
                for row, row_end in stretches:
                    if said[row:row_end] != heard[column:column_end]:
                        starts[row_end, column_end].append((row, column))
        return _with_fewest_edits(said, heard, starts) if starts else heard


def _with_fewest_edits(
    said: list[str], heard: list[str], starts: dict[Place, list[Place]]
) -> list[str]:
    edits = [list(range(len(heard) + 1))]
    for row, wanted in enumerate(said, 1):
        above, cells = edits[-1], [row]
        for column, word in enumerate(heard, 1):
            least = min(above[column - 1] + (word != wanted), above[column] + 1, cells[-1] + 1)
            for first_row, first_column in starts.get((row, column), ()):
                least = min(least, edits[first_row][first_column])
            cells.append(least)
        edits.append(cells)

    words = heard.copy()
    row, column = len(said), len(heard)
    while row and column:
        least = edits[row][column]
        if least == edits[row - 1][column - 1] + (said[row - 1] != heard[column - 1]):
            row, column = row - 1, column - 1
        elif least == edits[row - 1][column] + 1:
            row -= 1
        elif least == edits[row][column - 1] + 1:
            column -= 1
        else:
            first = next(at for at in starts[row, column] if edits[at[0]][at[1]] == least)
            words[first[1] : column] = said[first[0] : row]
            row, column = first
    return words


def _groups_in(
    source: StrPath | Sequence[str], read_aloud: Callable[[str], str]
) -> Iterator[Sequence[str]]:
    if source == "en":
        yield from english_equivalents.groups()
    elif isinstance(source, str | os.PathLike):
        if source != "-" and not os.path.lexists(source):
            raise FileNotFoundError(
                f'there is no file {source}; the built-in equivalents are "en", and in Python a '
                'group goes inside a list: [("colour", "color")]'
            )
        for number, line in enumerate(read_lines(source), 1):
            for forms in _groups_on(line):
                yield _spoken(forms, read_aloud, f"{source}, line {number}")
    elif isinstance(source, Iterable) and all(isinstance(form, str) for form in source):
        yield _spoken(source, read_aloud, f"the equivalents {source!r}")
    else:
        raise TypeError(f'expected "en", a file or a group of equivalent texts, not {source!r}')


def _groups_on(line: str) -> Iterator[list[str]]:
    if line.lstrip().startswith("#"):
        return
    if "\t" in line.strip() and ",\t" not in line:
        groups = [line.split("\t")]
    else:
        # Where the decimal mark is a comma, spreadsheets part cells with semicolons.
        parts = _GROUP.findall(line)
        several = any(len(_FORM.findall(part)) > 1 for part in parts)
        groups = list(map(_FORM.findall, parts)) if several else [parts]
    for group in groups:
        if forms := [form.strip() for form in group if form.strip(' \t",')]:
            yield forms


def _spoken(forms: Sequence[str], read_aloud: Callable[[str], str], place: str) -> list[str]:
    if len(forms) < 2:
        raise ValueError(f'{place}: expected forms with commas between, as in "colour, color"')
    spoken = list(map(read_aloud, forms))
    for form, words in zip(forms, spoken, strict=True):
        if not 0 < len(words.split()) <= LONGEST_FORM:
            raise ValueError(f"{place}: {form[:60]!r} must have from 1 to {LONGEST_FORM} words")
    return spoken

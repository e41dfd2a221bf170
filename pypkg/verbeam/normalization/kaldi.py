"""Kaldi text files: an id, white space and a text on each line."""

from collections.abc import Iterable

from verbeam.files import StrPath, read_lines


def split_key(line: str) -> tuple[str, str]:
    """A line's id and its text. Either is empty if the line lacks it."""
    key, text, *_ = *line.split(maxsplit=1), "", ""
    return key, text.rstrip()


def read_kaldi(path: StrPath) -> dict[str, str]:
    """The text of each id, in the file's order. Empty lines are skipped."""
    return parse_kaldi(read_lines(path), path)


def parse_kaldi(lines: Iterable[str], path: StrPath) -> dict[str, str]:
    """`read_kaldi` for lines that have been read from `path` already."""
    return by_id(((number, *split_key(line)) for number, line in enumerate(lines, 1)), path)


def by_id(rows: Iterable[tuple[int, str, str]], path: StrPath) -> dict[str, str]:
    """The texts of rows that are a line's number, its id and its text."""
    texts: dict[str, str] = {}
    for number, key, text in rows:
        if key in texts:
            raise ValueError(f"{path}, line {number}: the id {key!r} is repeated")
        if key:
            texts[key] = text
    return texts

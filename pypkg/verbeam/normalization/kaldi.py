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
    texts: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        key, text = split_key(line)
        if key in texts:
            raise ValueError(f"{path}, line {number}: the id {key!r} is repeated")
        if key:
            texts[key] = text
    return texts

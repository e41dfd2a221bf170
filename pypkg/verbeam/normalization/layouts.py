"""Whether a file's lines are plain text, or hold ids or JSON that must not be read as words."""

import itertools
import re
from collections.abc import Iterable, Iterator

from verbeam.files import StrPath, read_lines
from verbeam.normalization.kaldi import split_key

# "utt1", "spk_a", "1272-128104-0000", "clips/7.wav", "12".
ID = re.compile(r"(?=.*[0-9_])\w([\w./:+@#=-]*\w)?")
# "2021" and "31st" start sentences too.
NUMBER = re.compile(r"[0-9]+([.:/-][0-9]+)?(st|nd|rd|th|s|am|pm)?")
JSON_LINE = re.compile(r'\s*\{\s*"')

SAMPLE_LINES = 100
_MOST = 0.8


def have_ids(lines: list[str]) -> bool:
    """Whether nearly all of these lines, none of them empty, start with what could be an id."""
    firsts = [split_key(line)[0] for line in lines]

    def is_id(line: str, first: str) -> bool:
        letter = len(first) == 1 and first.isascii() and first.isalpha()
        return bool(ID.fullmatch(first)) or letter or line.startswith(f"{first}\t")

    words = {first.lower() for first in firsts} <= {"a", "i"}
    return not words and sum(map(is_id, lines, firsts)) >= _MOST * len(lines)


def refuse_records(lines: Iterable[str], path: StrPath, advice: str, spoken: bool = False) -> None:
    """Fails if a file's first lines are JSON, or can hardly be anything but Kaldi text."""
    filled = [line for line in itertools.islice(lines, SAMPLE_LINES) if line.strip()]
    if filled and JSON_LINE.match(filled[0]):
        raise ValueError(f"{path} holds JSON lines, not plain text: {advice}")
    rows = [(key, text) for key, text in map(split_key, filled) if ID.fullmatch(key)]
    several = len(filled) > 2
    named = [key for key, text in rows if text and not NUMBER.fullmatch(key)]
    if spoken:
        # Digits are rare in spoken text, so less evidence will do.
        ids = [key for key, _ in rows] if several else named
    else:
        ids = list(dict.fromkeys(named)) if several else []
    if ids and len(ids) >= _MOST * len(filled):
        raise ValueError(
            f"the lines of {path} start with ids such as {ids[0]}: {advice}; "
            "if they are words, pass --no-ids"
        )


def plain_lines(path: StrPath, advice: str, spoken: bool = False) -> Iterator[str]:
    """A file's lines, after `refuse_records`."""
    lines = read_lines(path)
    sample = list(itertools.islice(lines, SAMPLE_LINES))
    refuse_records(sample, path, advice, spoken)
    yield from sample
    yield from lines

"""Pairs the utterances of a reference file and a hypothesis file, by id or by line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from verbeam.files import StrPath, read_lines
from verbeam.normalization.kaldi import parse_kaldi, split_key

Layout = Literal["kaldi", "lines"]

# "utt1", "spk_a", "1272-128104-0000", "clips/7.wav", "12".
_ID = re.compile(r"(?=.*[0-9_])\w([\w./:+@#=-]*\w)?")
# "2021" and "31st" start sentences too.
_NUMBER = re.compile(r"[0-9]+([.:/-][0-9]+)?(st|nd|rd|th|s|am|pm)?")


@dataclass(frozen=True)
class Utterances:
    layout: Layout
    ids: list[str]
    references: list[str]
    hypotheses: list[str]
    missing: list[str] = field(default_factory=list)  # Ids without a hypothesis.
    extra: list[str] = field(default_factory=list)  # Ids without a reference.


def read_utterances(
    reference_path: StrPath,
    hypothesis_path: StrPath,
    layout: Layout | None = None,
    *,
    allow_missing: bool = False,
) -> Utterances:
    """Without a `layout`, files whose lines start with ids are taken for Kaldi text."""
    if reference_path == hypothesis_path == "-":
        raise ValueError("only one of the two files can be standard input")
    references, hypotheses = list(read_lines(reference_path)), list(read_lines(hypothesis_path))
    if (layout or _layout(references, hypotheses)) == "lines":
        # Empty lines at the very end pair with nothing.
        while len(references) != len(hypotheses):
            longer = max(references, hypotheses, key=len)
            if longer[-1].strip():
                raise ValueError(
                    f"{reference_path} has {len(references)} lines but {hypothesis_path} has "
                    f"{len(hypotheses)}; if each line starts with an id, pass --format kaldi"
                )
            longer.pop()
        numbers = [str(number + 1) for number in range(len(references))]
        return Utterances("lines", numbers, references, hypotheses)

    said, heard = parse_kaldi(references, reference_path), parse_kaldi(hypotheses, hypothesis_path)
    missing = [key for key in said if key not in heard]
    extra = [key for key in heard if key not in said]
    if (missing or extra) and not allow_missing:
        lacks = [
            f"{path} lacks {name_ids(keys)}"
            for path, keys in ((hypothesis_path, missing), (reference_path, extra))
            if keys
        ]
        raise ValueError(
            f"{'; '.join(lacks)} (pass --allow-missing to score without them, "
            "or --format lines if the lines have no ids)"
        )
    texts = [heard.get(key, "") for key in said]
    return Utterances("kaldi", list(said), list(said.values()), texts, missing, extra)


def name_ids(keys: Sequence[str]) -> str:
    if len(keys) == 1:
        return f"the id {keys[0]}"
    return f"{len(keys)} ids: {', '.join(keys[:10])}{', ...' if len(keys) > 10 else ''}"


def _layout(references: list[str], hypotheses: list[str]) -> Layout:
    said, heard = ([line for line in lines if line.strip()] for lines in (references, hypotheses))
    first_said, first_heard = ([split_key(line)[0] for line in lines] for lines in (said, heard))
    keyed = _have_ids(said, first_said), _have_ids(heard, first_heard)
    if keyed[0] and (keyed[1] or not heard):
        # A lone line is a sentence if it starts "2021", or "SO2" here and "CO2" there.
        lone = len(said) == 1 and len(heard) <= 1
        shapes = {re.sub("[0-9]+", "0", first) for first in first_said[:1] + first_heard[:1]}
        sentence = _NUMBER.fullmatch(first_said[0]) or len(shapes) > 1
        return "lines" if lone and sentence else "kaldi"
    if keyed[0] != keyed[1] and min(len(said), len(heard)) > 2:
        firsts = first_said if keyed[0] else first_heard
        if not any(map(_NUMBER.fullmatch, firsts)) or len(firsts) > 20:
            raise ValueError(
                f"the lines of the {'reference' if keyed[0] else 'hypothesis'} start with ids "
                f"such as {firsts[0]}, and those of the other file do not; if they are words, "
                "pass --format lines"
            )
    # Ids may be plain words. Then each comes once, and the same ones stand in both files.
    distinct = len(set(first_said)) == len(first_said) > 1 and set(first_said) == set(first_heard)
    return "kaldi" if distinct and (first_said != first_heard or len(said) > 20) else "lines"


def _have_ids(lines: list[str], firsts: list[str]) -> bool:
    def is_id(line: str, first: str) -> bool:
        letter = len(first) == 1 and first.isascii() and first.isalpha()
        return bool(_ID.fullmatch(first)) or letter or line.startswith(f"{first}\t")

    words = {first.lower() for first in firsts} <= {"a", "i"}
    return not words and sum(map(is_id, lines, firsts)) >= 0.8 * len(lines)

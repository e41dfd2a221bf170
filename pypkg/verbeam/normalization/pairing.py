"""Pairs the utterances of a reference file and a hypothesis file, by id or by line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from verbeam.files import StrPath, plain_suffix, read_lines
from verbeam.normalization.kaldi import by_id, parse_kaldi, split_key
from verbeam.normalization.layouts import ID, JSON_LINE, NUMBER, have_ids
from verbeam.normalization.records import TRN_LINE, Record, parse_json_lines, parse_trn

Layout = Literal["kaldi", "lines", "jsonl", "trn"]


@dataclass(frozen=True)
class Utterances:
    layout: Layout  # The reference's.
    by_id: bool
    ids: list[str]
    references: list[str]
    hypotheses: list[str]
    missing: list[str] = field(default_factory=list)  # Ids without a hypothesis.
    extra: list[str] = field(default_factory=list)  # Ids without a reference.


class _File:
    def __init__(self, path: StrPath, layout: Layout | None, fields: tuple[str, ...]) -> None:
        self.path = path
        self.lines = list(read_lines(path))
        # Kaldi text and plain lines are told apart only beside the other file.
        self.layout = layout or _record_layout(self.lines, path)
        self.records: list[Record] | None = None
        if self.layout == "jsonl":
            self.records = parse_json_lines(self.lines, path, fields)
        elif self.layout == "trn":
            self.records = parse_trn(self.lines, path)

    def has_key(self, name: str) -> bool:
        if self.records is None:
            return self.layout == "kaldi" and name == "id"
        return all(name in record.keys for record in self.records)

    def texts(self) -> list[str]:
        if self.records is not None:
            return [record.text for record in self.records]
        if self.layout == "kaldi":
            raise ValueError(f'{self.path} has ids, so each line of the other file needs an "id"')
        return self.lines

    def texts_by(self, name: str) -> dict[str, str]:
        if self.records is None:
            return parse_kaldi(self.lines, self.path)
        return by_id(((row.line, row.keys[name], row.text) for row in self.records), self.path)


def read_utterances(
    reference_path: StrPath,
    hypothesis_path: StrPath,
    layout: Layout | None = None,
    *,
    allow_missing: bool = False,
) -> Utterances:
    """Without a `layout`, each file's is told from its lines."""
    if reference_path == hypothesis_path == "-":
        raise ValueError("only one of the two files can be standard input")
    reference = _File(reference_path, layout, ("text", "pred_text"))
    hypothesis = _File(hypothesis_path, layout, ("pred_text", "text"))
    if not reference.layout and not hypothesis.layout:
        reference.layout = hypothesis.layout = _layout(reference.lines, hypothesis.lines)
    layout = reference.layout = reference.layout or _layout_beside(reference, hypothesis)
    hypothesis.layout = hypothesis.layout or _layout_beside(hypothesis, reference)

    shared = [
        name for name in ("id", "audio") if reference.has_key(name) and hypothesis.has_key(name)
    ]
    if not shared:
        references, hypotheses = reference.texts(), hypothesis.texts()
        # Empty lines at the very end pair with nothing.
        while len(references) != len(hypotheses):
            longer = max(references, hypotheses, key=len)
            if longer[-1].strip():
                hint = "; if each line starts with an id, pass --format kaldi"
                raise ValueError(
                    f"{reference_path} has {len(references)} lines but {hypothesis_path} has "
                    f"{len(hypotheses)}{hint * (layout == hypothesis.layout == 'lines')}"
                )
            longer.pop()
        numbers = [str(number + 1) for number in range(len(references))]
        return Utterances(layout, False, numbers, references, hypotheses)

    said, heard = reference.texts_by(shared[0]), hypothesis.texts_by(shared[0])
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
    return Utterances(layout, True, list(said), list(said.values()), texts, missing, extra)


def name_ids(keys: Sequence[str]) -> str:
    if len(keys) == 1:
        return f"the id {keys[0]}"
    return f"{len(keys)} ids: {', '.join(keys[:10])}{', ...' if len(keys) > 10 else ''}"


def _record_layout(lines: list[str], path: StrPath) -> Layout | None:
    filled = [line for line in lines if line.strip() and not line.startswith(";;")]
    suffix = plain_suffix(path)
    if suffix in (".json", ".jsonl") or (filled and JSON_LINE.match(filled[0])):
        return "jsonl"
    if suffix == ".trn":
        return "trn"
    # A sentence may end with "(2019)" or "(laughs)".
    ends = (TRN_LINE.fullmatch(line) for line in filled)
    keyed = all(end and ID.fullmatch(end[2]) and not NUMBER.fullmatch(end[2]) for end in ends)
    return "trn" if filled and keyed else None


def _layout_beside(file: _File, other: _File) -> Layout:
    """The layout of a file that holds no records, beside one that does."""
    lines = [line for line in file.lines if line.strip()]
    firsts = [split_key(line)[0] for line in lines]
    ids = {record.keys.get("id") for record in other.records or ()}
    known = 2 * len(ids.intersection(firsts)) > len(firsts)
    return "kaldi" if known or (len(lines) > 2 and have_ids(lines)) else "lines"


def _layout(references: list[str], hypotheses: list[str]) -> Layout:
    said, heard = ([line for line in lines if line.strip()] for lines in (references, hypotheses))
    first_said, first_heard = ([split_key(line)[0] for line in lines] for lines in (said, heard))
    keyed = have_ids(said), have_ids(heard)
    if keyed[0] and (keyed[1] or not heard):
        # A lone line is a sentence if it starts "2021", or "SO2" here and "CO2" there.
        lone = len(said) == 1 and len(heard) <= 1
        shapes = {re.sub("[0-9]+", "0", first) for first in first_said[:1] + first_heard[:1]}
        sentence = NUMBER.fullmatch(first_said[0]) or len(shapes) > 1
        return "lines" if lone and sentence else "kaldi"
    if keyed[0] != keyed[1] and min(len(said), len(heard)) > 2:
        firsts = first_said if keyed[0] else first_heard
        if not any(map(NUMBER.fullmatch, firsts)) or len(firsts) > 20:
            raise ValueError(
                f"the lines of the {'reference' if keyed[0] else 'hypothesis'} start with ids "
                f"such as {firsts[0]}, and those of the other file do not; if they are words, "
                "pass --format lines"
            )
    # Ids may be plain words. Then each comes once, and the same ones stand in both files.
    distinct = len(set(first_said)) == len(first_said) > 1 and set(first_said) == set(first_heard)
    return "kaldi" if distinct and (first_said != first_heard or len(said) > 20) else "lines"

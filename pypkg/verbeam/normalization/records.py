"""Transcripts whose lines hold more than words: JSON lines, and sclite's `.trn`."""

import json
import re
from typing import Any, NamedTuple

from verbeam.files import StrPath, utterance_id

TRN_LINE = re.compile(r"(.*)\(([^\s()]+)\)\s*")


class Record(NamedTuple):
    line: int
    text: str
    keys: dict[str, str]  # Its "id" and its "audio", where it has them.


def parse_trn(lines: list[str], path: StrPath) -> list[Record]:
    """Each line is the words and then an id in brackets. Comments start with ";;"."""
    records = []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith(";;"):
            continue
        found = TRN_LINE.fullmatch(line)
        if not found:
            raise ValueError(f"{path}, line {number}: it does not end with an id in brackets")
        if re.search(r"\{[^{}/]*/[^{}]*\}", found[1]):
            raise ValueError(f"{path}, line {number}: alternatives in braces cannot be scored")
        records.append(Record(number, found[1].strip(), {"id": found[2]}))
    return records


def parse_json_lines(lines: list[str], path: StrPath, fields: tuple[str, ...]) -> list[Record]:
    """The text is the first of `fields` that any line has, and every line must have it."""
    rows = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                rows[number] = json_object(line)
        except ValueError as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
    field = next((name for name in fields if any(name in row for row in rows.values())), "text")
    for number, row in rows.items():
        if not isinstance(row.get(field), str):
            raise ValueError(f'{path}, line {number}: there is no string under "{field}"')
    return [Record(number, row[field], _keys(row)) for number, row in rows.items()]


def json_object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON: {error.msg} (column {error.colno})") from None
    if not isinstance(row, dict):
        raise ValueError("not a JSON object")
    return row


def id_of(row: dict[str, Any]) -> str | None:
    key = row.get("id")
    return None if key in (None, "") else utterance_id(str(key))


def _keys(row: dict[str, Any]) -> dict[str, str]:
    keys = {}
    if key := id_of(row):
        keys["id"] = key
    if audio := row.get("audio_filepath"):
        offset = row.get("offset")
        keys["audio"] = f"{audio}@{offset}".removesuffix(".0") if offset else str(audio)
    return keys

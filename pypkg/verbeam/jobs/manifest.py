"""Lists of items: JSON lines as NeMo writes them, Kaldi's scp files, and plain lists of paths."""

import json
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from verbeam.files import plain_suffix, read_lines, utterance_id
from verbeam.jobs.task import ITEM_ERRORS, Item, reason
from verbeam.normalization.kaldi import split_key
from verbeam.normalization.records import id_of, json_object


class Line(NamedTuple):
    manifest: str
    number: int
    text: str
    is_json: bool

    @property
    def place(self) -> str:
        return f"{self.manifest}, line {self.number}"

    def fields(self) -> dict[str, Any]:
        return json_object(self.text)


class Row(NamedTuple):
    """A file to work on, and what the manifest says about it. `number` is its line, or 0."""

    path: str
    id: str | None
    fields: dict[str, Any]
    number: int = 0
    manifest: str = ""

    def ids(self, part: str = "") -> tuple[str, tuple[str, ...]]:
        """Its id and spare ids: the one given, or the file's name, its path, and that numbered."""
        if self.id is not None:
            return self.id, ()
        name = "stdin" if self.path == "-" else Path(self.path).stem
        whole = utterance_id(self.path + part)
        return utterance_id(name + part), (whole, f"{whole}-{self.number}")[: 1 + bool(self.number)]


def read_manifest(manifest: str) -> Iterator[Line]:
    """The lines that are not empty. The first tells whether they are JSON."""
    is_json = None
    for number, line in enumerate(read_lines(manifest), 1):
        text = line.strip()
        if not text:
            continue
        if is_json is None:
            is_json = text.startswith("{") or plain_suffix(manifest) in (".json", ".jsonl")
            if text in ("{", "[") or re.match(r"\[\s*\{", text):
                raise ValueError(
                    f"{manifest} must have one JSON object on each line: convert it with "
                    f"jq -c {'.' if text == '{' else repr('.[]')}"
                )
        yield Line(manifest, number, text, is_json)
    if is_json is None:
        warnings.warn(f"{manifest} is empty", stacklevel=1)


def file_items(
    paths: Iterable[str],
    manifests: Iterable[str],
    names: Sequence[str],
    items: Callable[[Row], Iterable[Item]],
) -> Iterator[Item]:
    """The `items` of each named file, and then of each file in the manifests.

    A line's file is under the first of the `names` that it has.
    """

    def guarded(row: Row, place: str = "") -> Iterator[Item]:
        try:
            for item in items(row):
                yield item._replace(path=row.path, place=place)
        except ITEM_ERRORS as error:
            key, spares = row.ids()
            yield Item(key, path=row.path, place=place, error=reason(error), spare_ids=spares)

    for path in paths:
        if plain_suffix(path) in (".json", ".jsonl", ".scp"):
            raise ValueError(f"{path} is named like a manifest: put --manifest before it")
        if path != "-":
            # A slip in a name should stop the command at once.
            Path(path).stat()
        yield from guarded(Row(path, None, {names[0]: path}))
    for manifest in manifests:
        for line in read_manifest(manifest):
            key = None
            try:
                fields = line.fields() if line.is_json else _listed_fields(line, names[0])
                key = given_id(fields)
                field = next((name for name in names if name in fields), names[0])
                path = locate(text_field(fields, field), manifest)
                row = Row(path, key, fields, line.number, manifest)
            except ITEM_ERRORS as error:
                yield Item(key or "", place=line.place, error=reason(error))
            else:
                yield from guarded(row, line.place)


def given_id(fields: dict[str, Any]) -> str | None:
    key = fields.get("id")
    if key is not None and type(key) not in (str, int):
        raise ValueError(f'"id" must be a string or a whole number, not {json.dumps(key)}')
    return id_of(fields)


def text_field(fields: dict[str, Any], name: str) -> str:
    if name not in fields:
        raise ValueError(f'there is no "{name}", only {json.dumps(list(fields))}')
    value = fields[name]
    if not isinstance(value, str):
        raise ValueError(f'"{name}" must be a string, not {json.dumps(value)}')
    return value


def json_line(fields: dict[str, Any]) -> str:
    return f"{json.dumps(fields, ensure_ascii=False)}\n"


def kaldi_line(key: str, text: str) -> str:
    """A line break in the text, as dictation writes, would start another record."""
    return " ".join([key, *filter(None, map(str.strip, text.splitlines()))]) + "\n"


def _listed_fields(line: Line, field: str) -> dict[str, Any]:
    """A path, or an id and a path. Paths may hold spaces, so the disk decides which."""
    key, rest = split_key(line.text)
    keyed = plain_suffix(line.manifest) == ".scp" or rest.endswith("|")
    if rest and not keyed and not _candidates(line.text, line.manifest):
        keyed = bool(_candidates(rest, line.manifest))
    return {"id": key, field: rest} if rest and keyed else {field: line.text}


def _candidates(path: str, manifest: str) -> list[str]:
    """macOS stores accents apart from their letters, so a list may spell a name the other way."""
    found = _existing(path, manifest)
    for form in ("NFC", "NFD"):
        found = found or _existing(unicodedata.normalize(form, path.strip()), manifest)
    return found


def _existing(path: str, manifest: str) -> list[str]:
    """Kaldi's paths start from the current folder, and NeMo's from the manifest's."""
    # pathlib would double the time that a line takes.
    path = os.path.expanduser(path)  # noqa: PTH111
    beside = os.path.join(os.path.dirname(manifest), path)  # noqa: PTH118, PTH120
    return [place for place in dict.fromkeys([path, beside]) if os.path.exists(place)]  # noqa: PTH110


def locate(path: str, manifest: str) -> str:
    found = _candidates(path, manifest) if path.strip() not in ("", "-") else []
    if len(found) > 1 and not Path(found[0]).samefile(found[1]):
        raise ValueError(f"both {found[0]} and {found[1]} exist: give the whole path")
    if found:
        return found[0]
    if path.endswith("|"):
        raise ValueError(f"a manifest's commands are never run, so name a file instead of: {path}")
    if re.search(r"\.ark:\d+$", path):
        raise ValueError(f"{path} is in a Kaldi archive, which verbeam cannot read")
    raise FileNotFoundError(f"there is no file {path!r}")

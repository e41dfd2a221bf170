"""The recordings and the acoustic model that `transcribe` and `emit` work on."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verbeam.audio.acoustic_model import AcousticModel, hub_revision
from verbeam.audio.recording import AUDIO_SUFFIXES, Recording, Samples
from verbeam.audio.windows import Frames
from verbeam.extras import require
from verbeam.files import expand_folders, is_stream
from verbeam.jobs.manifest import Row, file_items
from verbeam.jobs.plan import Plan
from verbeam.jobs.task import Advance, Entry, Item, stamp

PATH_FIELD = "audio_filepath"


@dataclass(frozen=True)
class Hearing:
    """A model, and how it hears. `revision` holds a job's workers to one set of weights."""

    model: str
    revision: str | None
    device: str | None
    window_seconds: float
    channel: int | None
    language: str | None = None

    def load(self, threads: int | None) -> AcousticModel:
        if threads is not None:
            require("torch", "audio").set_num_threads(threads)
        model = AcousticModel(self.model, self.device, self.window_seconds, self.language)
        if self.revision and hub_revision(self.model) != self.revision:
            raise ValueError(
                f"{self.model} is not at the commit {self.revision} that the job began with"
            )
        return model

    def open(self, entry: Entry) -> Recording:
        return Recording(entry.data["path"], self.channel, *entry.data["part"])

    def emissions(self, model: AcousticModel, entry: Entry, advance: Advance) -> Iterator[Frames]:
        recording = self.open(entry)

        def blocks() -> Iterator[Samples]:
            for block in recording.blocks(model.sample_rate):
                yield block
                advance(len(block) / model.sample_rate / (recording.seconds or math.inf))

        return model.emissions(blocks())


def plan_recordings(paths: Iterable[str], manifests: Iterable[str]) -> Plan:
    """An item's cost is its size in bytes."""
    plan = Plan(file_items(expand_folders(paths, AUDIO_SUFFIXES), manifests, PATH_FIELD, _items))
    plan.require_unique_ids()
    return plan


def _items(row: Row) -> Iterator[Item]:
    if not row.number:
        # No model should be fetched for a file that is not audio. A manifest has too many to try.
        Recording(row.path)
    offset = _seconds(row.fields, "offset")
    # Without an offset, a duration only describes the file, and is often rounded.
    # As in NeMo, one of 0 means the rest of the file.
    part = [] if offset is None else [offset, _seconds(row.fields, "duration") or None]
    key, spares = row.ids(f"-{round(1000 * offset):08d}" if offset is not None else "")
    # A pipe cannot be read again, so it has a batch to itself.
    cost = math.inf if is_stream(row.path) else Path(row.path).stat().st_size
    data = {"path": row.path, "part": part, "stamp": stamp(row.path), "fields": row.fields}
    yield Item(key, data, cost, spare_ids=spares)


def _seconds(fields: dict[str, Any], name: str) -> float | None:
    value = fields.get(name)
    if value is None:
        return None
    try:
        # Manifests that were made from a spreadsheet have their numbers in quotes.
        seconds = float(str(value))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e9:
        raise ValueError(f'"{name}" must be a number of seconds, not {json.dumps(value)}')
    return seconds

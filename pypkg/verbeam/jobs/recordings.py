"""The recordings and the acoustic model that `transcribe` and `emit` work on."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verbeam.audio.acoustic_model import AcousticModel, hub_revision
from verbeam.audio.channels import Channel
from verbeam.audio.recording import AUDIO_SUFFIXES, Recording
from verbeam.extras import require
from verbeam.files import expand_folders, is_stream
from verbeam.jobs.manifest import Row, file_items
from verbeam.jobs.plan import Plan
from verbeam.jobs.task import Entry, Item, stamp
from verbeam.recognizer import Recognizer

PATH_FIELD = "audio_filepath"


@dataclass(frozen=True)
class AudioOptions:
    """A model, and how it hears. `revision` holds a job's workers to one set of weights."""

    model: str
    revision: str | None
    device: str | None
    window_seconds: float
    channel: Channel
    language: str | None = None

    def acoustic_model(self, threads: int | None) -> AcousticModel:
        model = AcousticModel(self.model, self.device, self.window_seconds, self.language, threads)
        self._check_revision()
        return model

    def recognizer(self, threads: int | None, **keywords: Any) -> Recognizer:
        recognizer = Recognizer(
            self.model,
            device=self.device,
            threads=threads,
            model_language=self.language,
            window_seconds=self.window_seconds,
            **keywords,
        )
        self._check_revision()
        return recognizer

    def wants_gpu(self) -> bool | None:
        return None if self.device is None else self.device.startswith("cuda")

    def worker_threads(self) -> int:
        """As many as here, since the order of torch's sums depends on their number."""
        return int(require("torch", "audio").get_num_threads())

    def _check_revision(self) -> None:
        if self.revision and hub_revision(self.model) != self.revision:
            raise ValueError(
                f"{self.model} is not at the commit {self.revision} that the job began with"
            )


def open_recording(entry: Entry) -> Recording:
    return Recording(entry.data["path"], *entry.data["part"])


def plan_recordings(paths: Iterable[str], manifests: Iterable[str]) -> Plan:
    """An item's cost is its size in bytes."""
    plan = Plan(
        file_items(expand_folders(paths, AUDIO_SUFFIXES), manifests, [PATH_FIELD], recording_items)
    )
    plan.require_unique_ids()
    return plan


def recording_items(row: Row) -> Iterator[Item]:
    if not row.number and not is_stream(row.path):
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

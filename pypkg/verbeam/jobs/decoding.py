"""The items and the task of `verbeam decode`."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from verbeam.decoding.emission_files import (
    EMISSION_SUFFIXES,
    EmissionHeader,
    Matrix,
    MatrixReader,
    Member,
    Survey,
    Utterance,
)
from verbeam.files import expand_folders
from verbeam.formatting.formatter import Formatter
from verbeam.jobs.manifest import Row, file_items
from verbeam.jobs.plan import Plan, scratch_database
from verbeam.jobs.task import Advance, Entry, Item, Work, stamp
from verbeam.jobs.transcript_request import TranscriptRequest
from verbeam.pipeline import Pipeline, make_decoder, suited_style

PATH_FIELD = "emissions_filepath"


@dataclass(frozen=True)
class DecodeTask:
    request: TranscriptRequest
    header: EmissionHeader

    # Enough to keep every thread busy, and little to lose or to hold in memory.
    batch_items: ClassVar[int] = 256
    batch_cost: ClassVar[float] = 32 << 20

    def files(self) -> list[str]:
        return self.request.files()

    def wants_gpu(self) -> bool:
        return self.request.wants_gpu()

    def worker_threads(self) -> int:
        return 1

    def load(self, threads: int | None) -> Work:
        request, output = self.request, self.request.output
        decoder = make_decoder(request.decoder, self.header, threads)
        output.require_seconds(decoder.frame_seconds)
        boost = None if request.boost is None else decoder.compile_boost(request.boost)
        # Tried on no frames, so that no utterance is blamed for a fault of the request.
        decoder.decode(np.empty((0, len(decoder.token_set)), np.float32), boost, output.nbest)
        style = suited_style(request.formatter, decoder.token_set.names, "en")
        formatter = Formatter(**style, threads=threads) if request.written else None
        pipeline, reader = Pipeline(decoder, formatter), MatrixReader()

        def work(batch: Sequence[Entry], _: Advance) -> Iterator[str]:
            matrices = [read_matrix(reader, entry) for entry in batch]
            transcripts = pipeline.transcribe_stored(matrices, boost, output.nbest)
            for entry, transcript in zip(batch, transcripts, strict=True):
                yield output.render(entry.id, transcript, entry.data["fields"])

        return work


def read_matrix(reader: MatrixReader, entry: Entry) -> Matrix:
    path, member, row = entry.data["place"]
    return reader.read(path, member and Member(*member), row)


def plan_emissions(paths: Iterable[str], manifests: Iterable[str]) -> tuple[Plan, EmissionHeader]:
    paths = expand_folders(paths, EMISSION_SUFFIXES)
    with closing(Catalogue()) as catalogue:
        plan = Plan(file_items(paths, manifests, [PATH_FIELD], catalogue.items))
    plan.require_unique_ids()
    return plan, catalogue.survey.header


class Catalogue:
    """Finds utterances by id. A manifest may name many archives in any order; each is read once."""

    def __init__(self) -> None:
        self.survey = Survey()
        self._index = scratch_database()
        self._index.execute("CREATE TABLE utterances (path, id, found, PRIMARY KEY (path, id))")

    def close(self) -> None:
        self._index.close()

    def items(self, row: Row) -> Iterator[Item]:
        if row.id is not None:
            yield _item(row, self._find(row.path, row.id), row.id)
            return
        for found in self.survey.utterances(row.path):
            # In a manifest, a file that is one utterance is named as a recording is.
            alone = row.number and found.member is None and found.id == row.ids()[0]
            yield _item(row, found, *(row.ids() if alone else (found.id,)))

    def _find(self, path: str, key: str) -> Utterance:
        """The file's utterance with that id, or else its only one."""
        name = os.fsencode(path)
        run = self._index.execute
        if not run("SELECT 1 FROM utterances WHERE path = ?", (name,)).fetchone():
            listed = list(self.survey.utterances(path))
            if len(listed) == 1:
                return listed[0]
            rows = ((name, found.id, json.dumps(found)) for found in listed)
            self._index.executemany("INSERT OR IGNORE INTO utterances VALUES (?, ?, ?)", rows)
        match = run(
            "SELECT found FROM utterances WHERE path = ? AND id = ?", (name, key)
        ).fetchone()
        if match is None:
            raise ValueError(f"{path} has no utterance with this id")
        return Utterance(*json.loads(match[0]))


def _item(row: Row, found: Utterance, key: str, spare_ids: tuple[str, ...] = ()) -> Item:
    data: dict[str, Any] = {"place": [found.path, found.member, found.row], "fields": row.fields}
    # An archive's member has a checksum.
    if found.member is None:
        data["stamp"] = stamp(found.path)
    return Item(key, data, found.size, error=found.fault, spare_ids=spare_ids)

"""The task of `verbeam transcribe`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from verbeam.audio.acoustic_model import listed_tokens
from verbeam.jobs.recordings import AudioOptions, open_recording
from verbeam.jobs.task import Advance, Entry, Work
from verbeam.jobs.transcript_request import TranscriptRequest
from verbeam.pipeline import Keywords
from verbeam.recognizer import choose_tagger


def default_tagger(request: TranscriptRequest, model: str) -> str:
    """It is chosen once, before the job, so that its workers and its saved results all agree."""
    # A model with no tokens will not load, so nothing should be fetched for it.
    tokens = request.written is not False and listed_tokens(model)
    return choose_tagger(_written(request), model, tokens) if tokens else "en"


@dataclass(frozen=True)
class TranscribeTask:
    request: TranscriptRequest
    audio: AudioOptions
    default_tagger: str

    # Recordings are heard one by one. A batch only spares a cluster some messages.
    batch_items: ClassVar[int] = 8
    batch_cost: ClassVar[float] = 1 << 20

    def files(self) -> list[str]:
        return [self.audio.model, *self.request.files()]

    def wants_gpu(self) -> bool | None:
        return self.request.wants_gpu() or self.audio.wants_gpu()

    def worker_threads(self) -> int:
        return self.audio.worker_threads()

    def load(self, threads: int | None) -> Work:
        request, output = self.request, self.request.output
        recognizer = self.audio.recognizer(
            threads,
            written=_written(request),
            default_tagger=self.default_tagger,
            **request.decoder,
        )
        boost = None if request.boost is None else recognizer.decoder.compile_boost(request.boost)
        # Tried on nothing, so that no recording is blamed for a fault of the request.
        recognizer.transcribe(np.empty(0), boost, nbest=output.nbest)

        def work(batch: Sequence[Entry], advance: Advance) -> Iterator[str]:
            for entry in batch:
                transcript = recognizer.transcribe(
                    open_recording(entry),
                    boost,
                    nbest=output.nbest,
                    channel=self.audio.channel,
                    progress=advance,
                )
                yield output.render(entry.id, transcript, entry.data["fields"])

        return work


def _written(request: TranscriptRequest) -> bool | Keywords:
    return request.formatter if request.written else request.written is None

"""The task of `verbeam transcribe`."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from verbeam.audio.acoustic_model import listed_tokens, writes_english
from verbeam.embedded import LARGE_TAGGER, has_models
from verbeam.extras import require
from verbeam.formatting.base_models import base_folder
from verbeam.formatting.model_folder import read_model
from verbeam.jobs.recordings import Hearing
from verbeam.jobs.task import Advance, Entry, Work
from verbeam.jobs.transcripts import Request, Transcriber


def with_default_tagger(request: Request, model: str) -> Request:
    """The large tagger, if marks or capitals are wanted of it and its base can be had.

    It is chosen once, before the job, so that its workers and its saved results all agree.
    """
    if request.written is False or not has_models():
        return request
    large, tokens = replace(request, default_tagger=LARGE_TAGGER), listed_tokens(model)
    style = large.formatter_for(tokens)
    if (
        request.formatter["model"]
        or style["punctuation_lm"]
        or not (tokens and (style["punctuation"] or style["casing"]))
        or not (request.written or writes_english(model, tokens))
    ):
        return request
    try:
        base_folder(read_model(LARGE_TAGGER).encoder["base"])
    except FileNotFoundError as error:
        warnings.warn(f"using the compact tagger, as --tagger en does: {error}", stacklevel=1)
        return request
    return large


@dataclass(frozen=True)
class TranscribeTask:
    request: Request
    hearing: Hearing

    # Recordings are heard one by one. A batch only spares a cluster some messages.
    batch_items: ClassVar[int] = 8
    batch_cost: ClassVar[float] = 1 << 20

    def files(self) -> list[str]:
        return [self.hearing.model, *self.request.files()]

    def wants_gpu(self) -> bool | None:
        if self.request.wants_gpu():
            return True
        return None if self.hearing.device is None else self.hearing.device.startswith("cuda")

    def worker_threads(self) -> int:
        """As many as here, since the order of torch's sums depends on their number."""
        return int(require("torch", "audio").get_num_threads())

    def load(self, threads: int | None) -> Work:
        model = self.hearing.load(threads)
        tokens = model.header.tokens or ()
        chose_lm = "lm" in self.request.decoder
        wants_defaults = not chose_lm or self.request.written is None
        english = wants_defaults and has_models() and writes_english(model.name, tokens)
        if not chose_lm and not english:
            cause = (
                f"{model.name} is not marked as English only"
                if has_models()
                else "this build has no embedded models"
            )
            warnings.warn(
                f"using no language model, because {cause}; name one with --lm", stacklevel=1
            )
        transcriber = Transcriber(self.request, model.header, threads, english, model.device)

        def work(batch: Sequence[Entry], advance: Advance) -> Iterator[str]:
            for entry in batch:
                transcript = transcriber.decode_chunks(
                    self.hearing.emissions(model, entry, advance)
                )
                yield from transcriber.render([entry], [transcript])

        return work

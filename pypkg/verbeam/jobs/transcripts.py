"""What `decode` and `transcribe` share: from emissions to an utterance's part of the output."""

import dataclasses
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from verbeam.decoding.decoder import Decoder
from verbeam.decoding.emission_files import EmissionHeader, Matrix
from verbeam.decoding.transcript import Transcript
from verbeam.embedded import LARGE_TAGGER
from verbeam.formatting.formatter import Formatter
from verbeam.jobs.task import Entry, model_files
from verbeam.jobs.transcript_formats import TIMED, Layout

Keywords = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Request:
    """`decoder` and `formatter` are keywords. `written` and the LM, if left out, suit the model.

    `default_tagger` stands in for a formatter's model of None.
    """

    decoder: Keywords
    formatter: Keywords
    written: bool | None = None
    boost: str | None = None
    layout: Layout = dataclasses.field(default_factory=Layout)
    default_tagger: str = "en"

    def files(self) -> list[str]:
        named = [self.decoder.get(name) for name in ("tokens", "lexicon", "settings")]
        models = self.decoder.get("lm"), *map(self.formatter.get, ("model", "punctuation_lm"))
        return [*filter(None, [*named, self.boost]), *model_files(*models)]

    def wants_gpu(self) -> bool:
        return self.decoder.get("backend") == "cuda"

    def formatter_for(self, tokens: Iterable[str]) -> Keywords:
        """Unless a model is named, marks and capitals are left to tokens that have them."""
        keywords = self.formatter | {"model": self.formatter.get("model") or self.default_tagger}
        if self.formatter.get("model") or self.formatter.get("punctuation_lm"):
            return keywords
        symbols = {token.lstrip("▁") for token in tokens}
        if symbols.issuperset(".,"):
            keywords["punctuation"] = False
            if not any(map(symbols.isdisjoint, (string.ascii_lowercase, string.ascii_uppercase))):
                keywords["casing"] = False
        return keywords


def make_decoder(keywords: Keywords, header: EmissionHeader, threads: int | None) -> Decoder:
    """The emissions' header fills in what the keywords leave out."""
    described = {name: value for name, value in vars(header).items() if value is not None}
    if "tokens" not in described | keywords:
        raise ValueError("these emissions do not list their tokens: name them with --tokens")
    return Decoder(**described | keywords, threads=threads)


class Transcriber:
    """A request with its models loaded. `english` makes the English LM and tagger the default.

    The large tagger runs on `device`, if that is a GPU.
    """

    def __init__(
        self,
        request: Request,
        header: EmissionHeader,
        threads: int | None,
        english: bool = False,
        device: str = "cpu",
    ) -> None:
        keywords = {"lm": "en" if english else None} | request.decoder
        self._decoder = make_decoder(keywords, header, threads)
        self._layout = request.layout
        if self._layout.format in TIMED and self._decoder.frame_seconds is None:
            raise ValueError(f"{self._layout.format} needs times in seconds: give --frame-seconds")
        self._boost = None if request.boost is None else self._decoder.compile_boost(request.boost)
        self._no_frames = np.empty((0, len(self._decoder.token_set)), np.float32)
        # Tried on no frames, so that no utterance is blamed for a fault of the request.
        self.decode([self._no_frames])
        written = english if request.written is None else request.written
        style = request.formatter_for(self._decoder.token_set.names)
        if style["model"] == LARGE_TAGGER and device.startswith("cuda"):
            style["device"] = device
        self._formatter = Formatter(**style, threads=threads) if written else None

    def decode(self, matrices: list[Matrix]) -> list[Transcript]:
        if len(matrices) == 1:
            # A batch's errors name a place in it, which means nothing to the user.
            return [self._decoder.decode(matrices[0], self._boost, self._layout.nbest)]
        return self._decoder.decode_batch(matrices, boost=self._boost, nbest=self._layout.nbest)

    def decode_chunks(self, chunks: Iterable[Matrix]) -> Transcript:
        """One utterance, which is held whole only if the search cannot stream."""
        if self._layout.nbest > 1 or self._decoder.backend == "flashlight":
            return self.decode([np.concatenate([self._no_frames, *chunks])])[0]
        stream = self._decoder.stream(boost=self._boost)
        for chunk in chunks:
            stream.feed(chunk)
        return stream.finish()

    def render(self, entries: Sequence[Entry], transcripts: list[Transcript]) -> Iterator[str]:
        if self._formatter:
            transcripts = self._formatter.format_batch(transcripts)
        for entry, transcript in zip(entries, transcripts, strict=True):
            yield self._layout.render(entry.id, transcript, entry.data["fields"])

"""From an acoustic model's frames to a written transcript.

`Recognizer` puts audio before it, and `verbeam decode` stored emissions. It imports no torch.
"""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from verbeam.call_alignment import align_call
from verbeam.decoding.decoder import BoostSource, Decoder
from verbeam.decoding.emission_files import EmissionHeader, Matrix
from verbeam.decoding.transcript import Transcript
from verbeam.formatting.formatter import Formatter
from verbeam.speakers import conversation
from verbeam.transducer_recording import search_recording

if TYPE_CHECKING:
    from verbeam.transducers import Transducer

Keywords = dict[str, Any]
# Each speaker's frames, in chunks. A recording that is heard as one has the speaker None.
Heard = Mapping[str | None, Iterable[Matrix]]


def make_decoder(keywords: Keywords, header: EmissionHeader, threads: int | None) -> Decoder:
    """The emissions' header fills in what the keywords leave out."""
    described = {name: value for name, value in vars(header).items() if value is not None}
    if "tokens" not in described | keywords:
        raise ValueError("these emissions do not list their tokens: name them with --tokens")
    return Decoder(**described | keywords, threads=threads)


def left_to_model(tokens: Iterable[str]) -> list[str]:
    """The formatter's steps that a model with these tokens takes itself."""
    symbols = {token.lstrip("▁") for token in tokens}
    if not symbols.issuperset(".,"):
        return []
    cased = not any(map(symbols.isdisjoint, (string.ascii_lowercase, string.ascii_uppercase)))
    return ["punctuation", *["casing"] * cased, *["itn"] * symbols.issuperset(string.digits)]


def suited_style(style: Mapping[str, Any], tokens: Iterable[str], default_tagger: str) -> Keywords:
    """`Formatter`'s keywords. Unless they name a model, it does not redo the acoustic model's."""
    named = style.get("model") or style.get("punctuation_lm")
    done = dict.fromkeys([] if named else left_to_model(tokens), False)
    return {**style, **done, "model": style.get("model") or default_tagger}


def stored(matrix: Matrix, channel: int | str = "auto") -> Heard:
    """For [frames, tokens], or [channels, frames, tokens], of which a number chooses one."""
    channels = matrix if matrix.ndim == 3 else matrix[None]
    if isinstance(channel, int):
        if not 1 <= channel <= len(channels):
            raise ValueError(f"the emissions have no channel {channel}, only {len(channels)}")
        return {None: [channels[channel - 1]]}
    if matrix.ndim == 2:
        return {None: [matrix]}
    return {str(number): [frames] for number, frames in enumerate(channels, 1)}


@dataclass(frozen=True)
class Pipeline:
    """With a `transducer`, the frames are its encoder's output."""

    decoder: Decoder
    formatter: Formatter | None = None
    transducer: "Transducer | None" = None

    def transcribe(self, heard: Heard, boost: BoostSource = None, nbest: int = 1) -> Transcript:
        compiled = None if boost is None else self.decoder.compile_boost(boost)
        said = {speaker: self._search(chunks, compiled, nbest) for speaker, chunks in heard.items()}
        return self._written([_merged(said, nbest)])[0]

    def transcribe_stored(
        self, matrices: Sequence[Matrix], boost: BoostSource = None, nbest: int = 1
    ) -> list[Transcript]:
        """Whole recordings, on all of the decoder's threads."""
        recordings = list(map(stored, matrices))
        channels = [matrix for heard in recordings for (matrix,) in heard.values()]
        if len(matrices) == 1:
            # A batch's errors name a place in it, which means nothing to the user.
            found = iter([self.decoder.decode(matrix, boost, nbest) for matrix in channels])
        else:
            found = iter(self.decoder.decode_batch(channels, boost=boost, nbest=nbest))
        said = ({speaker: next(found) for speaker in heard} for heard in recordings)
        return self._written([_merged(each, nbest) for each in said])

    def align(self, heard: Heard, text: str) -> Transcript:
        if None in heard:
            return self.decoder.align(self._whole(heard[None]), text)
        channels = {str(speaker): self._whole(chunks) for speaker, chunks in heard.items()}
        return align_call(self.decoder, channels, text)

    def _search(self, chunks: Iterable[Matrix], boost: BoostSource, nbest: int) -> Transcript:
        """The frames are held whole only if the search cannot stream."""
        if self.transducer:
            return search_recording(self.decoder, self.transducer, chunks, boost, nbest)
        if nbest != 1 or self.decoder.backend == "flashlight":
            return self.decoder.decode(self._whole(chunks), boost, nbest)
        stream = self.decoder.stream(boost)
        for chunk in chunks:
            stream.feed(chunk)
        return stream.finish()

    def _whole(self, chunks: Iterable[Matrix]) -> Matrix:
        listed = list(chunks) or [np.empty((0, len(self.decoder.token_set)), np.float32)]
        return listed[0] if len(listed) == 1 else np.concatenate(listed)

    def _written(self, transcripts: list[Transcript]) -> list[Transcript]:
        return self.formatter.format_batch(transcripts) if self.formatter else transcripts


def _merged(said: Mapping[str | None, Transcript], nbest: int) -> Transcript:
    if None in said:
        return said[None]
    return conversation({str(speaker): words for speaker, words in said.items()}, nbest)

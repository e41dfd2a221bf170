"""What a `Decoder` asks of a back end. The core's decoder is one, and flashlight's is another."""

from typing import Any, Protocol

from verbeam import _core
from verbeam.decoding.phrases import Phrase
from verbeam.decoding.transcript import Transcript, Update


class Search(Protocol):
    """A back end that lacks boosting or streams raises ValueError when it is asked for them."""

    def decode(self, emissions: Any, boost: _core.Boost | None, nbest: int, /) -> Transcript: ...

    def decode_batch(
        self,
        batch: Any,
        lengths: Any,
        boost: _core.Boost | list[_core.Boost | None] | None,
        nbest: int,
        /,
    ) -> list[Transcript]: ...

    def compile_boost(self, phrases: tuple[str | Phrase, ...], /) -> _core.BoostList: ...

    def stream(self, boost: _core.Boost | None, keep_history: bool, /) -> _core.Stream: ...

    def feed_batch(
        self, streams: tuple[_core.Stream, ...], chunks: Any, lengths: Any, /
    ) -> list[Update]: ...

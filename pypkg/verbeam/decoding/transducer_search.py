"""Hands the core a model and its frames. The search itself is in csrc/search/transducer."""

from collections.abc import Sequence
from typing import Any

from verbeam import _core
from verbeam.decoding.transcript import Transcript, Update
from verbeam.transducers.arrays import batch_on_host, frames_on_host
from verbeam.transducers.model import Transducer, native_model


class TransducerStream:
    """One utterance, fed in chunks. `Decoder.transducer_stream` makes it."""

    def __init__(self, native: _core.TransducerStream) -> None:
        self.native = native

    def feed(self, chunk: Any) -> Update:
        """Take the encoder's next [frames, width] output."""
        return self.native.feed(frames_on_host(chunk))

    def flush(self) -> Update:
        """Make the tentative words final, as at a pause."""
        return self.native.flush()

    def finish(self) -> Transcript:
        """End the utterance. Without history, the Transcript holds what was not yet final."""
        return self.native.finish()


class TransducerSearch:
    def __init__(self, decoder: _core.TransducerDecoder, model: Transducer) -> None:
        self._decoder = decoder
        self._model = native_model(model)

    def decode(self, encoded: Any, boost: _core.Boost | None, nbest: int) -> Transcript:
        return self._decoder.decode(self._model, frames_on_host(encoded), boost, nbest)

    def decode_batch(
        self,
        batch: Any,
        lengths: Any,
        boost: _core.Boost | list[_core.Boost | None] | None,
        nbest: int,
    ) -> list[Transcript]:
        return self._decoder.decode_batch(self._model, batch_on_host(batch), lengths, boost, nbest)

    def stream(self, boost: _core.Boost | None, keep_history: bool) -> TransducerStream:
        return TransducerStream(self._decoder.stream(self._model, boost, keep_history))


def feed_batch(streams: Sequence[TransducerStream], chunks: Any, lengths: Any) -> list[Update]:
    listed = tuple(streams)
    if not all(isinstance(stream, TransducerStream) for stream in listed):
        raise TypeError("streams must come from Decoder.transducer_stream()")
    natives = tuple(stream.native for stream in listed)
    return _core.TransducerStream.feed_batch(natives, batch_on_host(chunks), lengths)

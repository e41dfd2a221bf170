"""A transducer's search over a whole recording.

After the end of a sentence, Parakeet's predictor may take the text for finished, and write blanks
through whole sentences. The encoder has heard them all the same, so each stretch with no words is
searched again, as a text of its own. A new text in turn may miss a sentence's first token by a
little, and then misses it all, so what that leaves is searched with a push towards a first token.
"""

import statistics
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from verbeam.decoding.decoder import BoostSource, Decoder
from verbeam.decoding.emission_files import Matrix
from verbeam.decoding.transcript import Transcript, Word

if TYPE_CHECKING:
    from verbeam.transducers import Transducer

# In frames, which are 80 ms in Parakeet. Within shorter gaps, a new text finds only parts of words.
_SHORTEST_GAP = 10
# A search runs on into the word after its gap, which it may place a little apart from the first.
_RUN_ON, _DRIFT = 12, 3
# What a search passes over is searched in its turn, this many times.
_DEEPEST = 8
# The push, in nats. It could start a word in noise, so it must lead to several that are sure.
_PUSH, _FEWEST_WORDS, _LEAST_CONFIDENCE = 2.0, 3, 0.9
_SENTENCE_MARKS = (".", "?", "!", "...", "…")
_CHUNK_FRAMES = 512
_BYTES_IN_MEMORY = 16 << 20


def search_recording(
    decoder: Decoder,
    model: "Transducer",
    chunks: Iterable[Matrix],
    boost: BoostSource = None,
    nbest: int = 1,
) -> Transcript:
    """`chunks` are the encoder's output. A score is that of the first search alone."""
    with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as file:
        frames = _StoredFrames(file, chunks)
        if not frames.count:
            # The decoder still checks the request.
            decoder.decode_transducer_batch(model, [], None, boost, nbest)
            return Transcript("")
        search = _Search(decoder, model, frames, boost)
        if nbest == 1:
            return search.completed(search.between(0, frames.count))
        found = decoder.decode_transducer(model, frames.read(0, frames.count), boost, nbest)
        return search.completed(found, map(search.completed, found.alternatives[1:]))


class _StoredFrames:
    def __init__(self, file: IO[bytes], chunks: Iterable[Matrix]) -> None:
        self._file = file
        self.count = self._width = 0
        for chunk in chunks:
            file.write(chunk.astype(np.float32, copy=False).tobytes())
            self.count, self._width = self.count + len(chunk), chunk.shape[1]

    def read(self, begin: int, end: int) -> Matrix:
        self._file.seek(4 * self._width * begin)
        values = self._file.read(4 * self._width * (end - begin))
        return np.frombuffer(values, np.float32).reshape(-1, self._width)


class _Eager:
    """A model whose blank is less likely until the text has a token."""

    def __init__(self, model: "Transducer") -> None:
        self.blank, self.state_size, self.durations = model.blank, model.state_size, model.durations
        self.predict, self._join = model.predict, model.join
        zeros = np.zeros((1, model.state_size), np.float32)
        self._start = np.asarray(model.predict(np.array([model.blank]), zeros))

    def join(self, frames: Any, states: Any) -> Matrix:
        logits = np.array(self._join(frames, states), np.float32)
        logits[(states == self._start).all(axis=1), self.blank] -= _PUSH
        return logits


class _Search:
    def __init__(
        self, decoder: Decoder, model: "Transducer", frames: _StoredFrames, boost: BoostSource
    ) -> None:
        self._decoder, self._model, self._frames, self._boost = decoder, model, frames, boost
        self._gaps: dict[tuple[int, int, bool], Transcript] = {}

    def between(self, begin: int, end: int, eager: bool = False) -> Transcript:
        """Its frames count from `begin`."""
        model = _Eager(self._model) if eager else self._model
        stream = self._decoder.transducer_stream(model, self._boost)
        for at in range(begin, end, _CHUNK_FRAMES):
            stream.feed(self._frames.read(at, min(at + _CHUNK_FRAMES, end)))
        return stream.finish()

    def completed(self, first: Transcript, runners_up: Iterable[Transcript] = ()) -> Transcript:
        words, path = list(first.words), list(zip(first.timesteps, first.tokens, strict=True))
        for gap in self._found(first.words, 0, self._frames.count, _DEEPEST):
            words += gap.words
            path += zip(gap.timesteps, gap.tokens, strict=True)
        words.sort(key=_first_frame)
        path.sort(key=lambda step: step[0])
        text = first.text if len(words) == len(first.words) else Transcript.from_words(words).text
        tokens, timesteps = [token for _, token in path], [frame for frame, _ in path]
        return Transcript(text, first.score, tokens, timesteps, words, runners_up)

    def _found(
        self, words: list[Word], begin: int | None, end: int, depth: int
    ) -> Iterator[Transcript]:
        """What is said in the gaps after the words, and before the first if there is a `begin`.

        That gap has had a new text already, so its search is eager.
        """
        starts = [begin, *(word.end_frame for word in words)]
        stops = [*map(_first_frame, words), end]
        for index, (start, stop) in enumerate(zip(starts, stops, strict=True)):
            if depth and start is not None and stop - start >= _SHORTEST_GAP:
                eager = index == 0
                if (gap := (start, stop, eager)) not in self._gaps:
                    self._gaps[gap] = self._in_gap(*gap)
                found = self._gaps[gap]
                yield found
                yield from self._found(found.words, None if eager else start, stop, depth - 1)

    def _in_gap(self, begin: int, end: int, eager: bool) -> Transcript:
        last = min(end + _RUN_ON, self._frames.count)
        found = self.between(begin, last, eager)
        if found.tokens and self._decoder.token_set.names[found.tokens[0]] in _SENTENCE_MARKS:
            # That closes the word before, and would end this text too.
            begin += found.timesteps[0] + 1
            found = self.between(begin, last, eager)
        stop = end - begin
        if end < self._frames.count:
            near = [at for at in map(_first_frame, found.words) if abs(at - stop) <= _DRIFT]
            stop = min(stop, min(near, key=lambda at: abs(at - stop), default=stop))
        kept = [w for w in found.words if _first_frame(w) < stop and any(map(str.isalnum, w.text))]
        if not kept or (eager and not _convincing(kept)):
            return Transcript("")
        span = range(_first_frame(kept[0]), stop)
        path = [step for step in zip(found.timesteps, found.tokens, strict=True) if step[0] in span]
        words = [self._moved(word, begin, end) for word in kept]
        return Transcript(
            "", 0, (token for _, token in path), (at + begin for at, _ in path), words
        )

    def _moved(self, word: Word, offset: int, limit: int) -> Word:
        first, last = _first_frame(word) + offset, min((word.end_frame or 0) + offset, limit)
        seconds = self._decoder.frame_seconds
        return word._replace(
            start=seconds and first * seconds,
            end=seconds and last * seconds,
            start_frame=first,
            end_frame=last,
        )


def _convincing(words: list[Word]) -> bool:
    confidence = statistics.median(word.confidence or 0 for word in words)
    return len(words) >= _FEWEST_WORDS and confidence >= _LEAST_CONFIDENCE


def _first_frame(word: Word) -> int:
    return word.start_frame or 0

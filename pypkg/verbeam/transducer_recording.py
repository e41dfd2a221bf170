"""A transducer's search over a whole recording.

Parakeet passes over whole sentences of a long recording, so each stretch with no words is searched
again. What one way leaves goes to the next:

1. As a new text. After a full stop the predictor may take its text for finished.
2. As if a comma had come before. A new text may wait for a start that never comes.
3. Both ways again, once the encoder has heard the stretch by itself. Among other speech, it may
   have dropped it.
4. And once it has heard each phrase by itself. It may drop a clip with a change of voice.

The later ways may write something even in noise, though unsurely, so only sure sentences count.
"""

import statistics
import tempfile
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import groupby, pairwise
from typing import IO, TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from verbeam.decoding.decoder import BoostSource, Decoder
from verbeam.decoding.emission_files import Matrix
from verbeam.decoding.transcript import Transcript, Word

if TYPE_CHECKING:
    from verbeam.transducers import Transducer

# In frames, which are 80 ms in Parakeet. Within shorter gaps, a new text finds only parts of words.
_SHORTEST_GAP = 10
# The encoder is dear, and a shorter gap is most often a pause.
_SHORTEST_REHEARD = 20
# A search runs on into the word after its gap, which it may place a little apart from the first.
_RUN_ON, _DRIFT = 12, 3
# Of a sure sentence. Where the model has no preference, a word's confidence is still 0.88.
_FEWEST_WORDS, _LEAST_CONFIDENCE = 3, 0.97
_SENTENCE_MARKS = (".", "?", "!", "...", "…")
_CHUNK_FRAMES = 512
_BYTES_IN_MEMORY = 16 << 20


class _Hearing(IntEnum):
    """What the encoder has heard at once."""

    RECORDING = 0
    STRETCH = 1
    PHRASES = 2


@runtime_checkable
class Audible(Protocol):
    """Chunks of frames whose audio is kept."""

    def again(self, begin: int, end: int) -> Iterable[Matrix]:
        """Those frames, from their audio alone."""

    def pauses(self, begin: int, end: int) -> list[int]:
        """Frames at which to cut that stretch into phrases."""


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
            return search.completed(search.whole())
        found = decoder.decode_transducer(model, frames.read(0, frames.count), boost, nbest)
        # Completing may give a text the very words that it lacked beside a better one.
        texts: dict[str, Transcript] = {}
        for completed in map(search.completed, found.alternatives):
            texts.setdefault(completed.text, completed)
        best, *others = texts.values()
        return Transcript(best.text, best.score, best.tokens, best.timesteps, best.words, others)


class _StoredFrames:
    def __init__(self, file: IO[bytes], chunks: Iterable[Matrix]) -> None:
        self._file, self._source = file, chunks
        self.count = self._width = 0
        for chunk in chunks:
            self._write(chunk)
            self.count, self._width = self.count + len(chunk), chunk.shape[1]

    def _write(self, chunk: Matrix) -> None:
        self._file.write(chunk.astype(np.float32, copy=False).tobytes())

    def rehear(self, begin: int, end: int, hearing: _Hearing) -> None:
        if not isinstance(self._source, Audible):
            return
        cuts = self._source.pauses(begin, end) if hearing == _Hearing.PHRASES else []
        if hearing == _Hearing.PHRASES and not cuts:
            return
        for first, last in pairwise([begin, *cuts, end]):
            self._file.seek(4 * self._width * first)
            for chunk in self._source.again(first, last):
                self._write(chunk)

    def read(self, begin: int, end: int) -> Matrix:
        self._file.seek(4 * self._width * begin)
        values = self._file.read(4 * self._width * (end - begin))
        return np.frombuffer(values, np.float32).reshape(-1, self._width)

    def chunks(self, begin: int, end: int) -> Iterator[Matrix]:
        for at in range(begin, end, _CHUNK_FRAMES):
            yield self.read(at, min(at + _CHUNK_FRAMES, end))


class _Continuing:
    """A model whose text starts after a token. It is for one search at a time."""

    def __init__(self, model: "Transducer", token: int) -> None:
        self.blank, self.state_size, self.durations = model.blank, model.state_size, model.durations
        self._predict, self.join = model.predict, model.join
        start = model.predict(np.array([model.blank]), np.zeros((1, model.state_size), np.float32))
        self._start = model.predict(np.array([token]), start)

    def predict(self, tokens: Any, states: Any) -> Any:
        return self._start if tokens[0] == self.blank else self._predict(tokens, states)


class _Gap(NamedTuple):
    """Frames with no words, and the way to search them."""

    begin: int
    end: int
    between_sentences: bool = True
    continuing: bool = False
    hearing: _Hearing = _Hearing.RECORDING
    rehears: bool = False  # its search must do that first

    def left_by(self, words: list[Word]) -> list["_Gap"]:
        """What is still to search, once its own search has found those words."""
        first, *stops = *map(_first_frame, words), self.end
        gaps = [
            _Gap(word.end_frame or 0, stop, _ends_sentence(word), hearing=self.hearing)
            for word, stop in zip(words, stops, strict=True)
        ]
        before = self._replace(end=first, rehears=False)
        if self.between_sentences and not self.continuing:
            gaps.append(before._replace(continuing=True))
        elif self.hearing < _Hearing.PHRASES and first - self.begin >= _SHORTEST_REHEARD:
            closer = _Hearing(self.hearing + 1)
            gaps.append(before._replace(continuing=False, hearing=closer, rehears=True))
        return [gap for gap in gaps if gap.end - gap.begin >= _SHORTEST_GAP]


class _Search:
    def __init__(
        self, decoder: Decoder, model: "Transducer", frames: _StoredFrames, boost: BoostSource
    ) -> None:
        self._decoder, self._model, self._frames, self._boost = decoder, model, frames, boost
        self._names = names = decoder.token_set.names
        self._continuing = _Continuing(model, names.index(",")) if "," in names else None
        self._found: dict[_Gap, Transcript] = {}

    def whole(self) -> Transcript:
        stream = self._decoder.transducer_stream(self._model, self._boost)
        for chunk in self._frames.chunks(0, self._frames.count):
            stream.feed(chunk)
        return stream.finish()

    def completed(self, first: Transcript) -> Transcript:
        words, path = list(first.words), list(zip(first.timesteps, first.tokens, strict=True))
        gaps = _Gap(0, self._frames.count).left_by(first.words)
        while gaps:
            if (gap := gaps.pop()) not in self._found:
                self._found[gap] = self._in_gap(gap)
            found = self._found[gap]
            words += found.words
            path += zip(found.timesteps, found.tokens, strict=True)
            gaps += gap.left_by(found.words)
        words.sort(key=_first_frame)
        path.sort(key=lambda step: step[0])
        text = first.text if len(words) == len(first.words) else Transcript.from_words(words).text
        tokens, timesteps = [token for _, token in path], [frame for frame, _ in path]
        return Transcript(text, first.score, tokens, timesteps, words)

    def _in_gap(self, gap: _Gap) -> Transcript:
        model = self._continuing if gap.continuing else self._model
        if model is None:
            return Transcript("")
        if gap.rehears:
            self._frames.rehear(gap.begin, gap.end, gap.hearing)
        begin, last = gap.begin, min(gap.end + _RUN_ON, self._frames.count)
        while True:
            found, stopped = self._until_silent(model, begin, last)
            if found.tokens and self._names[found.tokens[0]] in _SENTENCE_MARKS:
                # That closes the word before, and would end this text too.
                begin += found.timesteps[0] + 1
                found, stopped = self._until_silent(model, begin, last)
            kept = self._kept(gap, found, begin)
            if kept.words or not (stopped and found.words):
                return kept
            # Words that do not count leave no gap after them, so this search must go on.
            begin += found.words[-1].end_frame or 1

    def _kept(self, gap: _Gap, found: Transcript, begin: int) -> Transcript:
        """What counts of a search from `begin`, with the recording's times."""
        stop = gap.end - begin
        if gap.end < self._frames.count:
            near = [at for at in map(_first_frame, found.words) if abs(at - stop) <= _DRIFT]
            stop = min(stop, min(near, key=lambda at: abs(at - stop), default=stop))
        kept = [w for w in found.words if _first_frame(w) < stop and any(map(str.isalnum, w.text))]
        if gap.continuing or gap.hearing > _Hearing.RECORDING:
            kept = _sure_sentences(kept)
        if not kept:
            return Transcript("")
        later = (at for at in map(_first_frame, found.words) if at > _first_frame(kept[-1]))
        span = range(_first_frame(kept[0]), min(stop, next(later, stop)))
        path = [step for step in zip(found.timesteps, found.tokens, strict=True) if step[0] in span]
        words = [self._moved(word, begin, gap.end) for word in kept]
        return Transcript(
            "", 0, (token for _, token in path), (at + begin for at, _ in path), words
        )

    def _until_silent(self, model: "Transducer", begin: int, end: int) -> tuple[Transcript, bool]:
        """A text whose frames count from `begin`, and whether the search stopped short.

        It stops at a long silence after a word. That is a gap in its turn, and were each search to
        go through all the later ones, the time would grow with the square of the length.
        """
        stream = self._decoder.transducer_stream(model, self._boost)
        fed, last_word = 0, None
        for chunk in self._frames.chunks(begin, end):
            update = stream.feed(chunk)
            last_word = [last_word, *update.final, *update.tentative][-1]
            if last_word and (last_word.end_frame or 0) < fed:
                return stream.finish(), begin + fed + len(chunk) < end
            fed += len(chunk)
        return stream.finish(), False

    def _moved(self, word: Word, offset: int, limit: int) -> Word:
        first, last = _first_frame(word) + offset, min((word.end_frame or 0) + offset, limit)
        seconds = self._decoder.frame_seconds
        return word._replace(
            start=seconds and first * seconds,
            end=seconds and last * seconds,
            start_frame=first,
            end_frame=last,
        )


def _sure_sentences(words: list[Word]) -> list[Word]:
    """The first run of them, which starts with a capital."""
    ends = [at for at, word in enumerate(words, 1) if _ends_sentence(word) or at == len(words)]
    sentences = (words[begin:end] for begin, end in pairwise([0, *ends]))
    run = next((run for sure, run in groupby(sentences, _is_sure) if sure), ())
    kept = [word for sentence in run for word in sentence]
    if kept and kept[0].text.islower():
        kept[0] = kept[0]._replace(text=kept[0].text.capitalize())
    return kept


def _is_sure(sentence: list[Word]) -> bool:
    confidence = statistics.median(word.confidence or 0 for word in sentence)
    return len(sentence) >= _FEWEST_WORDS and confidence >= _LEAST_CONFIDENCE


def _ends_sentence(word: Word) -> bool:
    return word.text.endswith(_SENTENCE_MARKS)


def _first_frame(word: Word) -> int:
    return word.start_frame or 0

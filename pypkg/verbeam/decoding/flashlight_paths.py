"""Turns flashlight's path, a token for each frame, into words with frames and confidence."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript, Word

NO_LABEL = -1


class Run(NamedTuple):
    """The frames of one token. `label` is the word that it completes, if any."""

    token: int
    start: int
    end: int
    label: int


@dataclass(frozen=True)
class PathReader:
    """`words` is None for the lexicon-free decoder, whose paths have no labels."""

    token_set: TokenSet
    words: Sequence[str] | None
    unknown: int
    written_as_listed: bool
    open_vocabulary: bool
    frame_seconds: float | None

    def transcript(
        self, matrix: NDArray[np.float32], tokens: list[int], labels: list[int], score: float
    ) -> Transcript:
        """The path may have one frame more than the matrix, which only ends the last word."""
        runs = list(self._runs(tokens, labels, matrix.argmax(axis=1).tolist()))
        groups = self._by_marks(runs) if self.words is None else self._by_labels(runs)
        # Each frame's log-normaliser, so that logits give the same confidence.
        peaks = matrix.max(axis=1, keepdims=True)
        totals = peaks[:, 0] + np.log(np.exp(matrix - peaks).sum(axis=1))
        words = []
        for group, listed in groups:
            sounds = [run for run in group if not self.token_set.pieces[run.token].separates]
            text = listed or self._spelled(sounds)
            if text and sounds:
                start, end = sounds[0].start, sounds[-1].end
                weakest = min(
                    (matrix[run.start : run.end, run.token] - totals[run.start : run.end]).max()
                    for run in sounds
                )
                seconds = [
                    self.frame_seconds and frame * self.frame_seconds for frame in (start, end)
                ]
                words.append(Word(text, seconds[0], seconds[1], math.exp(weakest), start, end))
        spaced = self.token_set.marks_words or self.words is not None
        heard = [run for run in runs if run.start < len(matrix)]
        return Transcript(
            (" " if spaced else "").join(word.text for word in words),
            score,
            [run.token for run in heard],
            [run.start for run in heard],
            words,
        )

    def _runs(self, tokens: list[int], labels: list[int], favourites: list[int]) -> Iterator[Run]:
        blank = self.token_set.blank
        # The lexicon decoder gives a word's last token one frame, and blanks while it still sounds.
        path = list(tokens)
        for frames, step in (
            (range(1, len(favourites)), -1),
            (range(len(favourites) - 2, -1, -1), 1),
        ):
            for frame in frames:
                token = favourites[frame]
                beyond = path[frame - step] if 0 <= frame - step < len(path) else blank
                if path[frame] == blank and path[frame + step] == token != beyond:
                    path[frame] = token
        end = 0
        for token, frames_of_token in groupby(path):
            start, end = end, end + len(list(frames_of_token))
            if token != blank and token < len(self.token_set):
                yield Run(token, start, end, max(labels[start:end], default=NO_LABEL))

    def _by_marks(self, runs: list[Run]) -> Iterator[tuple[list[Run], str | None]]:
        group: list[Run] = []
        alone = not self.token_set.marks_words
        for run in runs:
            if alone or self.token_set.pieces[run.token].starts_word:
                yield group, None
                group = []
            group.append(run)
        yield group, None

    def _by_labels(self, runs: list[Run]) -> Iterator[tuple[list[Run], str | None]]:
        """An unknown word is a prefix of known ones, and what follows may be the rest of it."""
        assert self.words is not None
        pieces = self.token_set.pieces
        group: list[Run] = []
        known = True
        for index, run in enumerate(runs):
            group.append(run)
            if run.label == NO_LABEL:
                continue
            known &= run.label != self.unknown
            goes_on = any(
                not pieces[after.token].starts_word for after in runs[index + 1 : index + 2]
            )
            if run.label == self.unknown and goes_on and not pieces[run.token].separates:
                continue
            yield group, self.words[run.label] if known and self.written_as_listed else None
            group, known = [], True
        if self.open_vocabulary:
            # Every hypothesis ended inside a word.
            yield group, None

    def _spelled(self, runs: list[Run]) -> str:
        text = "".join(self.token_set.pieces[run.token].text for run in runs)
        return text.encode(errors="surrogateescape").decode(errors="replace")
